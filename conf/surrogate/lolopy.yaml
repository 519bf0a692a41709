# The real lolopy forest (needs Java)
_target_: labrun.search.surrogates.Lolopy
