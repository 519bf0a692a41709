# 178 wines of three cultivars, which ship with scikit-learn
_target_: labrun.data.datasets.Wine
n_rows: null
