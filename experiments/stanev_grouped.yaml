# model=auto on Stanev's superconductors with Tc > 0, in grouped folds: dataset.path=Supercon_data.csv
defaults:
  - override /task: property
  - override /model: auto
  - override /split: grouped
  - _self_

dataset:
  formula: name
  target: Tc
  target_above: 0  # 0 means that no Tc was reported
