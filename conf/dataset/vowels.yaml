# Exercise: is the letter a vowel?
defaults:
  - _self_
  - override /split@_global_.split: whole

_target_: labrun.data.datasets.Exercise
title: "Exercise: is the letter a vowel?"
inputs: [[a], [b], [c], [d], [e], [f], [g], [h], [i], [j], [k], [l], [m],
         ['n'], [o], [p], [q], [r], [s], [t], [u], [v], [w], [x], ['y'], [z]]
classes: [1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0]
