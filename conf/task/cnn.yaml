# @package _global_
# Classify pictures with a convolutional network in PyTorch
defaults:
  - /split: auto
  - /dataset: pokemon_images
  - /model: convnet
  - _self_

_target_: labrun.tasks.cnn.task.ImageTask

device: auto

prepare:
  size: 48
  equalize: true

train:
  epochs: 20
  batch_size: 1
  optimizer: sgd
  lr: 0.01
  momentum: 0.0  # for sgd
  weight_decay: 0.0
  schedule: constant
  patience: null  # stop after this many epochs without a lower validation loss
  validation_size: 0.2  # without a val folder, the share of the training pictures to validate on
  precision: auto  # bfloat16 on a GPU at batches of 32 or more, and otherwise float32
  augment: []  # any of flip, shift, rotate and colour
  threads: null  # null: every core. On a CPU the last digits depend on this number

shap:
  enabled: true
  sample_rows: 8
  background_rows: 50
