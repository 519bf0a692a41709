# @package _global_
# Critical temperature from the formula, explained with SHAP
defaults:
  - /split: holdout
  - /dataset: supercon
  - /features: magpie
  - /model: random_forest
  - _self_

_target_: labrun.tasks.supervised.task.Supervised

coverage: false  # test the prediction intervals too; with one test set, that takes further fits

shap:
  enabled: true
  threshold: 0.75  # n_relevant is the count whose cumulative importance is nearest to this
  tree_rows: null  # the test rows explained, exactly, if the model is trees; null: all
  sample_rows: 50  # the test rows explained, by sampling, for any other model
  background_rows: 20
