# Folds that keep each set of elements, or each value of dataset.group, together
_target_: labrun.data.splits.Grouped
n_splits: 5
