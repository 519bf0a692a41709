# Extremely randomised trees
_target_: labrun.models.forest.ExtraTrees
n_estimators: 100
max_depth: null
min_samples_leaf: 1
max_features: 1.0  # the share of the features tried at a split, or sqrt or log2
