# A group's whole first part: Tc, SHAP and sequential learning. The seed is the group's number
defaults:
  - override /task: sl
  - _self_
