# Ridge or logistic regression, on standardised inputs
_target_: labrun.models.linear.Linear
alpha: 1.0
