# Exercise: the first of two bits
defaults:
  - _self_
  - override /split@_global_.split: whole

_target_: labrun.data.datasets.Exercise
title: "Exercise: the first of two bits"
inputs: [[0, 0], [0, 1], [1, 0], [1, 1]]
classes: [0, 0, 1, 1]
