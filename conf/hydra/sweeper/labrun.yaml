# Grids, class sheets and tuning, as children of one MLflow run
_target_: hydra_plugins.labrun_plugins.LabrunSweeper
params: null
max_batch_size: null  # null: all jobs at once or, on Slurm, as many as an array may have
