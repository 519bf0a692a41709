# A Slurm array with an element a job. Override any key as hydra.launcher.KEY=VALUE
defaults:
  - submitit_slurm

name: labrun
submitit_folder: multirun/${now:%Y-%m-%d}/${now:%H-%M-%S}/%j
partition: null
cpus_per_task: 2
mem_gb: 4
timeout_min: 60
array_parallelism: 64
