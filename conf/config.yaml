# What every run shares. The task brings its own model, data set and other groups.
defaults:
  - _self_
  - task: tc
  - tune: null
  - experiment: null

seed: 0

tracking:
  experiment: ${oc.env:MLFLOW_EXPERIMENT_NAME,labrun}
  run_name: null  # null: the recipe or task, then what you changed

sweep:
  jobs: []  # lines of overrides, each a job or, with seed=1,2, several
  table: null  # a sheet with a job a row
  sheet: null
  workers: null  # null: as many as the cores allow
  resume: true  # false: start a new parent run, and run every job again
