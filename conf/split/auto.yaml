# split=given where the data set comes in parts, and otherwise split=holdout with a fifth tested
_target_: labrun.data.splits.Auto
test_size: null  # a number asks for a hold-out of that share, whatever parts there are
stratify: true  # keep each class's share in a hold-out
