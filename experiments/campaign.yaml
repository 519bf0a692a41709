# Compare search strategies on your own table, from random starts: dataset.path=FILE dataset.target=COLUMN
defaults:
  - override /task: sl
  - override /dataset: table
  - _self_

sl:
  strategies: [auto, mei, mli, ei]
  pool_size: null
  start: random
  n_start: 10
  n_fits: 3
  budget: 50
  repeats: 20
