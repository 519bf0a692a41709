app_name: labrun
header: |
  Run an experiment and record it in MLflow.

    python train.py experiment=assignment seed=7
    python train.py task=tc dataset.n_rows=500 model.n_estimators=50
    python train.py -m task=tc seed=1,2,3
footer: Add --cfg job to a command to see its settings, and --hydra-help for Hydra's flags.
template: |
  ${hydra.help.header}
  ${labrun.options:}

  ${hydra.help.footer}
