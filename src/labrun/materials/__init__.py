"""Chemical formulas and the features that follow from them."""
