# The notebook's network: two convolutions and a dense layer
_target_: labrun.models.networks.config.ConvNet
channels: [32, 64]
kernel_size: 5
hidden: 1000
