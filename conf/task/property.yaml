# @package _global_
# Predict a number or class from your own table, cross-validated, with intervals and SHAP
defaults:
  - tc
  - _self_
  - override /split: kfold
  - override /dataset: table
  - override /features: auto
  - override /model: extra_trees

coverage: true

shap:
  tree_rows: 200
