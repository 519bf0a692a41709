# model=auto on Matbench's expt_gap, with the leaderboard's folds
defaults:
  - override /task: property
  - override /dataset: matbench_expt_gap
  - override /model: auto
  - override /split: matbench
  - _self_
