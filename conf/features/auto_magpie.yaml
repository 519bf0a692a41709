# magpie, with the geometry where the table has crystal structures
_target_: labrun.materials.config.Features
blocks: [magpie, structure]
matminer: []  # further featurizers, such as [BandCenter, DensityFeatures]
oxidation_states: course  # or pymatgen, for those of the installed release
