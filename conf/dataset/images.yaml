# Your own pictures, labelled by sub-folder, by file name or in a table: dataset.path=FOLDER
_target_: labrun.data.images.datasets.ImageFolder
path: ???
labels: null  # a table with a row for each picture
image: null  # its column of file names; null: the one that names the most pictures
target: null  # its column to predict; null: the only one that could be it
kind: auto  # or regression, or classification
sheet: null
encoding: null
group: null  # a column, or a pattern in the file name, whose pictures stay on one side of a split
n_rows: null
