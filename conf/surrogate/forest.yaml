# labrun's own forest, with lolo's statistics
_target_: labrun.search.surrogates.Forest
n_trees: null  # null: as many as there are known rows
