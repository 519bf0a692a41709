# The fraction of each element
_target_: labrun.materials.config.Features
blocks: [fractions]
matminer: []  # further featurizers, such as [BandCenter, ElementProperty.deml]
oxidation_states: course  # or pymatgen, for those of the installed release
