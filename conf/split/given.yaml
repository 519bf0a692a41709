# Your own split: a table's test file or column, or the train, val and test folders of pictures
_target_: labrun.data.splits.Given
test: null  # a second table, which holds the test rows
sheet: null  # of that table, if it is a workbook
column: null  # or a column that says train, val or test
