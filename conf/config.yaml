# What every run shares. The task brings its own model, data set and other groups.
defaults:
  - _self_
  - task: tc
  - tune: null
  - experiment: null
  - override hydra/sweeper: labrun
  - override hydra/launcher: local
  - override hydra/help: labrun
  - override hydra/hydra_logging: none
  - override hydra/job_logging: none

seed: 0

tracking:
  experiment: ${oc.env:MLFLOW_EXPERIMENT_NAME,labrun}
  run_name: null  # null: the recipe or task, then what you changed
  tags: {}
  description: null
  register: null  # a name in MLflow's model registry, for a new version with this run's model
  user: null  # on a server, whose sweeps and campaigns to go on with; null: your login name

sweep:
  jobs: []  # lines of overrides, each a job or, with seed=1,2, several
  table: null  # a sheet with a job a row
  sheet: null
  workers: null  # null: as many as the cores allow
  resume: true  # false: start a new parent run, and run every job again
  metric: null  # the metric that a job returns to another sweeper plugin; null: all, as a dict

hydra:
  mode: ${labrun.mode:}  # MULTIRUN with sweep.jobs, sweep.table or tune
  output_subdir: null
  run:
    dir: .
  sweep:
    dir: .
    subdir: ${labrun.subdir:}  # the job's number, once hydra.sweep.dir is set
  callbacks:
    labrun:
      _target_: labrun.cli.train.ExitOnFailure
