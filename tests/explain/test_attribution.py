import numpy as np
import pandas as pd
import pytest

from labrun.explain.attribution import Attribution, count_relevant, load_explanation


def test_the_count_is_the_nearest_and_not_the_first_to_exceed():
    assert count_relevant(pd.Series([0.5, 0.24, 0.2, 0.06]), 0.75) == 2


@pytest.mark.parametrize("outputs", [["y"], ["a", "b", "c"]])
def test_values_load_as_an_explanation(outputs, tmp_path):
    rng = np.random.default_rng(0)
    values, base = rng.normal(size=(4, 2, len(outputs))), rng.normal(size=(4, len(outputs)))
    data = pd.DataFrame(rng.normal(size=(4, 2)), columns=["u", "output"])
    attribution = Attribution(values, base, data, pd.Series(list("wxyz")), outputs)
    attribution.to_table().to_parquet(tmp_path / "values.parquet")
    explanation = load_explanation(tmp_path / "values.parquet")
    np.testing.assert_array_equal(explanation.values, values.squeeze())
    np.testing.assert_array_equal(explanation.base_values, base.squeeze())
    np.testing.assert_array_equal(explanation.data, data)
    assert explanation.feature_names == ["u", "output"]
