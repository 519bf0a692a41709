# @package _global_
# The tc task, then sequential learning: how few measurements find the best material?
defaults:
  - tc
  - /surrogate: auto
  - _self_
  - override /features: auto_magpie

_target_: labrun.tasks.sl.task.SequentialLearning

sl:
  strategies: [mei, mli, mu]  # or auto, ei, ucb, thompson, random
  goal: max  # min, a value to match, or a list with a goal for each target
  limits: {}  # for a measured column: [lowest, highest], with null for an open end
  pool_size: 100  # null: every row
  start: worst  # or random
  n_start: 50  # the rows that start as known
  n_features: 30  # the size of the course's feature set called `all`
  n_fits: 10  # the fits that vote on each pick
  batch_size: 1
  budget: null  # the measurements that each search makes; null: until it finds the best
  repeats: 1
