# 70,000 handwritten digits, through torchvision (download)
_target_: labrun.data.images.datasets.Torchvision
n_rows: null
name: MNIST
credit: LeCun, Cortes and Burges
