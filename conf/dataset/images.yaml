# Your own pictures, labelled by sub-folder or by the start of the file name: dataset.path=FOLDER
_target_: labrun.data.datasets.ImageFolder
path: ???
n_rows: null
