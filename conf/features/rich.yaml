# Magpie, element fractions, and charge balance with other chemistry
_target_: labrun.materials.config.Features
blocks: [magpie, chemistry, fractions]
matminer: []  # further featurizers, such as [BandCenter, ElementProperty.deml]
oxidation_states: course  # or pymatgen, for those of the installed release
