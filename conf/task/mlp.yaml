# @package _global_
# Classify the rows of a table with a multilayer perceptron, explained with SHAP
defaults:
  - tc
  - _self_
  - override /dataset: pokemon
  - override /model: mlp

split:
  stratify: false  # the notebook only shuffles
