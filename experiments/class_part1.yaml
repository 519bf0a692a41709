# The assignment's first part for every group in a sheet: sweep.table=examples/class_part1.csv
defaults:
  - override /task: sl
  - _self_

sweep:
  table: ???
