# model=auto on Matbench's jdft2d, with the leaderboard's folds
defaults:
  - override /task: property
  - override /dataset: matbench_jdft2d
  - override /features: structure
  - override /model: auto
  - override /split: matbench
  - _self_
