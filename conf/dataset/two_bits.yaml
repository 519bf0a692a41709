# Exercise: the number that two bits spell
defaults:
  - _self_
  - override /split@_global_.split: whole

_target_: labrun.data.datasets.Exercise
title: "Exercise: the number that two bits spell"
inputs: [[0, 0], [0, 1], [1, 0], [1, 1]]
classes: [0, 1, 2, 3]
