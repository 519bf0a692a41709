# structure where the table has crystal structures, and otherwise rich
_target_: labrun.materials.config.Features
blocks: [magpie, chemistry, fractions, structure]
matminer: []  # further featurizers, such as [BandCenter, DensityFeatures]
oxidation_states: course  # or pymatgen, for those of the installed release
