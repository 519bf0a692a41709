# One sigmoid unit
_target_: labrun.models.neuron.Neuron
weights: [0, 0, 1]  # at the start, of a, b and the constant input
constant: -0.5
