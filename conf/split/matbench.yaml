# The five folds of the Matbench leaderboard
_target_: labrun.data.splits.Matbench
