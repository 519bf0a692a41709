# @package _global_
# Critical temperature from the formula, explained with SHAP
defaults:
  - /split: holdout
  - /dataset: supercon
  - /features: magpie
  - /model: random_forest
  - _self_

_target_: labrun.tasks.supervised.config.Supervised

shap:
  enabled: true
  threshold: 0.75  # n_relevant is the count whose cumulative importance is nearest to this
  # Trees are explained exactly, on every test row. Other models are sampled within these bounds.
  sample_rows: 50
  background_rows: 20
