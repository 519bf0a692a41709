# Every task once, on data that needs no download
sweep:
  jobs:
    - task=neuron
    - task=mlp dataset=wine
    - experiment=digits train.epochs=5
    - task=tc dataset=enthalpies
    - task=sl dataset=enthalpies dataset.n_rows=600 sl.goal=min
