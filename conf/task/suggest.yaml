# @package _global_
# Choose what to measure next: dataset.path=FILE dataset.target=COLUMN
defaults:
  - /dataset: table
  - /features: auto_magpie
  - /surrogate: blend
  - _self_

_target_: labrun.tasks.suggest.task.Suggest

campaign: null  # what links the rounds; null: the file's name, target and goal

candidates:  # besides the sheet's own rows with an empty target
  path: null  # a table of them
  sheet: null
  template: null  # a formula such as La{2-x}Sr{x}CuO4
  ranges: {}  # for a variable or an input column: [from, to], [from, to, step], {values: [...]} or names
  mixture: null  # columns that sum to the total; null: those that do so in the sheet; []: none
  total: 1
  constraints: []  # rules on the inputs, such as 'a + b <= 0.5' or 'count(a, b, c) <= 2'

sl:
  strategies: [auto]  # or one of mei, mli, mu, ei, ucb, thompson, random
  goal: max  # min, a value to match, or a list with a goal for each target
  limits: {}  # for a measured column: [lowest, highest], with null for an open end
  batch_size: 5
  n_fits: 1  # the fits that vote on each pick
