# scikit-learn's histogram gradient boosting
_target_: labrun.models.boosting.GradientBoosting
n_estimators: 200
learning_rate: 0.1
max_leaf_nodes: 31
min_samples_leaf: 5
max_features: 0.5
