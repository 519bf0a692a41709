# Any scikit-learn estimator, on standardised inputs: model.estimator=module.Class model.params.C=3
_target_: labrun.models.custom.Custom
estimator: ???
params: {}
