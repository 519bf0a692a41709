# Every task once, on data that needs no download
sweep:
  jobs:
    - task=tc dataset=enthalpies
    - task=sl dataset=enthalpies dataset.n_rows=1000 sl.goal=min
