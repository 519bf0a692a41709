# 2,135 measured formation enthalpies, per atom, that ship with pymatgen
_target_: labrun.data.datasets.Enthalpies
n_rows: null
