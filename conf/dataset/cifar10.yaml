# 60,000 photographs in ten classes, through torchvision (download)
_target_: labrun.data.images.datasets.Torchvision
n_rows: null
name: CIFAR10
credit: Krizhevsky 2009
