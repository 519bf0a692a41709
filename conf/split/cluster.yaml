# Leave out one cluster of similar rows at a time, to test extrapolation
_target_: labrun.data.splits.Cluster
n_splits: 5
