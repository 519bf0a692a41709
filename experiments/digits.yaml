# The CNN on handwritten digits, which need no download
defaults:
  - override /task: cnn
  - override /dataset: digits
  - _self_

prepare:
  size: 24
  equalize: false

model:
  hidden: 128

train:
  epochs: 20
  batch_size: 32
  optimizer: adamw
  lr: 0.003
  weight_decay: 0.05
  schedule: cosine
  augment: [shift]
