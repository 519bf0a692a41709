# 1,797 handwritten digits of 8 × 8 pixels, as a table or as pictures; ships with scikit-learn
_target_: labrun.data.images.datasets.Digits
n_rows: null
