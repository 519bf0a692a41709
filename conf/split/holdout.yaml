# One random set of test rows
_target_: labrun.data.splits.Holdout
test_size: 0.2
stratify: true  # keep each class's share
