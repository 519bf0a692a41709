# The second part, for each row's group, N_data and N_trees: sweep.table=examples/class_part2.csv
defaults:
  - override /task: tc
  - _self_

sweep:
  table: ???
