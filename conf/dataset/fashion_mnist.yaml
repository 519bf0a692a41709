# 70,000 pictures of clothes, through torchvision (download)
_target_: labrun.data.images.datasets.Torchvision
n_rows: null
name: FashionMNIST
credit: Xiao, Rasul and Vollgraf 2017
