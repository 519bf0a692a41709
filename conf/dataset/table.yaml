# Your own table, as CSV, TSV, xlsx, xls, ods, Parquet or JSON: dataset.path=FILE dataset.target=COLUMN
_target_: labrun.data.datasets.UserTable
path: ???
sheet: null
encoding: null  # of a text file, such as shift_jis or gbk; null: Unicode or Windows-1252
decimal: auto  # or point, or comma: settles numbers such as 1,234 where the file does not
formula: null  # null: the column that holds formulas, if one does; none: read no formulas
amounts: null  # atoms or weight; null: as the heading says, else atoms (weight for Ti-6Al-4V)
structure: null  # the column of crystal structures, or of their files' names or ids
structures: null  # the folder of those files; null: the table's own
target: null  # a column, or several as [a,b]; null: the only column that could be it
scale: auto  # or linear, or log; auto: log if the target is positive and spans several decades
kind: auto  # or regression, or classification
inputs: null  # the columns beside the formula; null: every measurement and category
ignore: []
group: null  # the column that split=grouped keeps together; null: the set of elements
nominal: false  # read O7-δ as O7
keep_twins_together: true  # one material, or one set of inputs, stays on one side of a split
target_above: null  # set aside the rows whose target is not above this
n_rows: null
