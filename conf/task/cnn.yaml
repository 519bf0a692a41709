# @package _global_
# Predict a picture's class or number with a network in PyTorch
defaults:
  - /split: auto
  - /dataset: pokemon_images
  - _self_
  - /model: convnet  # last, since a pretrained network changes the settings below

_target_: labrun.tasks.cnn.task.ImageTask

device: auto  # or cpu, cuda, mps

prepare:
  size: 48
  equalize: true
  crop: true  # to the central square; false: squeeze the whole picture into a square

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
  augment: []  # any of flip, flip_vertical, shift, rotate and colour
  balance_classes: false  # true: a rare class counts as much as a common one
  compile: false  # torch.compile, which takes a minute or so and pays in long trainings
  threads: null  # null: every core. On a CPU the last digits depend on this number

shap:
  enabled: true
  sample_rows: 8
  background_rows: 50
