"""What a metric is called on an axis, and the values that it can take."""

import math
from typing import NamedTuple


class Metric(NamedTuple):
    label: str
    bounds: tuple[float, float] = (-math.inf, math.inf)


_POSITIVE, _SHARE = (0, math.inf), (0, 1)
_KNOWN = {
    "r2": Metric("R²", (-math.inf, 1)),
    "mae": Metric("MAE", _POSITIVE),
    "rmse": Metric("RMSE", _POSITIVE),
    "mae_log10": Metric("MAE (decades)", _POSITIVE),
    "accuracy": Metric("Accuracy", _SHARE),
    "balanced_accuracy": Metric("Balanced accuracy", _SHARE),
    "error_rate": Metric("Error rate", _SHARE),
    "coverage_90": Metric("Share inside the 90% interval", _SHARE),
    "n_relevant": Metric("Relevant features", (1, math.inf)),
    "evaluations": Metric("Evaluations", (1, math.inf)),
    "vs_random": Metric("Evaluations relative to random search", _POSITIVE),
    "hypervolume": Metric("Share of the hypervolume", _SHARE),
    "rows": Metric("Rows", _POSITIVE),
    "rejected": Metric("Rows set aside", _POSITIVE),
}


def describe_metric(key: str, unit: str = "") -> Metric:
    """Turn `cv/mae` into `MAE (MPa)`. A key that is not labrun's is its own label."""
    *qualifiers, name = key.split("/")
    if name.endswith("_std"):
        return Metric(key, _POSITIVE)
    if key in ("test/loss", "cv/loss"):
        return Metric("Loss", _POSITIVE)
    if name not in _KNOWN:
        return Metric(key)
    label, bounds = _KNOWN[name]
    label += f" ({unit})" if unit and name in ("mae", "rmse") else ""
    about = [word for word in qualifiers if word not in ("test", "cv", "shap", "sl", "data")]
    return Metric(", ".join([label, *about]), bounds)
