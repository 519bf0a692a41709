# The recommended recipe for your own pictures: dataset.path=FOLDER
defaults:
  - override /task: cnn
  - override /dataset: images
  - override /model: pretrained
  - _self_

dataset:
  path: micrographs

model:
  standardize: true

train:
  augment: [flip, flip_vertical]  # for model.finetune=true
