# scikit-learn's multilayer perceptron, on min-max scaled inputs
_target_: labrun.models.mlp.MLP
hidden_layer_sizes: [50, 18]
activation: relu
solver: lbfgs
alpha: 1.0e-5
learning_rate_init: 0.001  # for adam and sgd
max_iter: 200
