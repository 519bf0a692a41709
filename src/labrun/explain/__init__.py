"""Why a model predicts what it does: SHAP values and the ranking that follows from them."""
