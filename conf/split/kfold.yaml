# Every row is tested once; the stored model is then trained on all of them
_target_: labrun.data.splits.KFold
n_splits: 5
stratify: true  # keep each class's share
