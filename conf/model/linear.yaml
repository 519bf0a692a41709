# Ridge or logistic regression, on standardised inputs
_target_: labrun.models.linear.Linear
alpha: null  # the penalty; null: the best by leave-one-out on the training rows, or 1 for classes
