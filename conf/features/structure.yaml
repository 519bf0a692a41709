# Those of rich, and the geometry of the crystal structure
_target_: labrun.materials.config.Features
blocks: [magpie, chemistry, fractions, structure]
matminer: []  # further featurizers, such as [BandCenter, DensityFeatures]
oxidation_states: course  # or pymatgen, for those of the installed release
