# Worker processes on this machine
_target_: hydra_plugins.labrun_plugins.LocalLauncher
workers: ${sweep.workers}
