# What every run shares. The task brings its own model, data set and other groups.
defaults:
  - _self_
  - task: tc
  - experiment: null

seed: 0

tracking:
  experiment: ${oc.env:MLFLOW_EXPERIMENT_NAME,labrun}
  run_name: null  # null: the recipe or task, then what you changed

sweep:
  jobs: []  # a line of overrides a job
