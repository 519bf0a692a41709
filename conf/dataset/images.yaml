# Your own pictures, labelled by sub-folder or by the start of the file name: dataset.path=FOLDER
_target_: labrun.data.images.datasets.ImageFolder
path: ???
n_rows: null
