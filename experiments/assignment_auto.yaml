# model=auto on the rows that groups 1 to 10 draw for the assignment
defaults:
  - override /task: tc
  - override /model: auto
  - _self_

coverage: true

sweep:
  jobs:
    - seed=range(1,11)
