# Test on the training rows, as the exercises do
_target_: labrun.data.splits.Whole
