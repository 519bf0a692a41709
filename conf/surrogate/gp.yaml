# scikit-learn's Gaussian process, with a Matérn kernel and noise
_target_: labrun.search.surrogates.GaussianProcess
