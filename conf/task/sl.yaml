# @package _global_
# The tc task, then sequential learning: how few measurements find the best material?
defaults:
  - tc
  - /surrogate: forest
  - _self_

_target_: labrun.tasks.sl.config.SequentialLearning

sl:
  strategies: [mei, mli, mu]
  goal: max
  pool_size: 100
  n_start: 50  # the worst of the pool, which start as known
  n_features: 30  # the size of the feature set called `all`
  n_fits: 10  # the fits that vote on each pick
