# The 145 stoichiometric, Magpie, valence and ionic features
_target_: labrun.materials.config.Features
blocks: [magpie]
matminer: []  # further featurizers, such as [BandCenter, ElementProperty.deml]
oxidation_states: course  # or pymatgen, for those of the installed release
