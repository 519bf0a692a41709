# Exercise: repeat a bit
defaults:
  - _self_
  - override /split@_global_.split: whole

_target_: labrun.data.datasets.Exercise
title: "Exercise: repeat a bit"
inputs: [[0], [1]]
classes: [0, 1]
