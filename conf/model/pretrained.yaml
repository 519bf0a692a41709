# @package _global_
# One of timm's pretrained networks, frozen under a linear head (download)
model:
  _target_: labrun.models.networks.config.Pretrained
  name: resnet18.a1_in1k  # timm's name, a Hugging Face repository, or a local file or folder
  finetune: false  # true: go on to train the whole network, with the train settings
  standardize: false  # give every picture the same brightness and contrast

prepare:
  size: null  # null: the size that the network was trained at
  equalize: false
  crop: false

train:
  epochs: 10
  batch_size: 16
  optimizer: adamw
  lr: 2.0e-5
  schedule: cosine
  augment: [flip]
  balance_classes: true
