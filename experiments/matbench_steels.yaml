# model=auto on Matbench's steels, with the leaderboard's folds
defaults:
  - override /task: property
  - override /dataset: matbench_steels
  - override /model: auto
  - override /split: matbench
  - _self_
