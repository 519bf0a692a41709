# @package _global_
# One neuron learns whether a > b, from the hand-derived gradient
defaults:
  - /dataset: comparisons
  - /model: neuron
  - _self_

_target_: labrun.tasks.neuron.task.NeuronTask

train:
  lr: 1.0
  epochs: 100
