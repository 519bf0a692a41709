# Tune the training of an image network
n_trials: 16
batch_size: 4  # the trials that are proposed together
prune: true
warmup_steps: 2  # the first epoch at which a trial may be pruned
space:
  train:
    optimizer: [sgd, adamw]
    lr: {low: 1.0e-4, high: 0.05, log: true}
    weight_decay: {low: 1.0e-5, high: 0.1, log: true}
