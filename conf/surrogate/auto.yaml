# One fit of `blend` for the strategy `auto`, and `forest` for the others
_target_: labrun.search.surrogates.ByStrategy
n_trees: null  # of the forest; null: as many as there are known rows
