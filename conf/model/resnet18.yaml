# torchvision's ResNet-18, trained from scratch
_target_: labrun.models.networks.config.ResNet18
