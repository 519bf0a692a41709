# The strongest general recipe: extra trees and a kernel model, blended by cross-validation
defaults:
  - _self_
  - override /features@_global_.features: auto

_target_: labrun.models.auto.Auto
n_estimators: 160
