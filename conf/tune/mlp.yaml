# Tune the multilayer perceptron
n_trials: 24
batch_size: 4  # the trials that are proposed together and run in parallel
n_folds: 3  # of the training rows
prune: true
warmup_steps: 2  # the first fold at which a trial may be pruned
space:
  model:
    hidden_layer_sizes: [[16], [64], [50, 18], [128, 64]]
    activation: [relu, tanh]
    alpha: {low: 1.0e-5, high: 10.0, log: true}
