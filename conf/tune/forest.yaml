# Tune a random forest or extra trees
n_trials: 24
batch_size: 4  # the trials that are proposed together and run in parallel
n_folds: 3  # of the training rows
prune: true
warmup_steps: 1  # the first fold at which a trial may be pruned
space:
  model:
    max_features: {low: 0.1, high: 1.0}
    min_samples_leaf: {low: 1, high: 8, log: true}
    max_depth: [null, 8, 16]
