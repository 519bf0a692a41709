# The data set's own parts: your train, val and test folders, or torchvision's
_target_: labrun.data.splits.Given
