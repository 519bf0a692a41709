import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labrun.errors import ConfigError
from labrun.search.mixtures import Mixture, find_mixtures
from labrun.search.rules import Rule
from labrun.search.space import SearchSpace
from labrun.search.variables import parse_variable

COLUMNS = {
    "a": np.array([0, 0.1, 0.5]),
    "fly ash": np.array([0, 0.2, 0.5]),
    "w/b": np.array([1, 2, 3.0]),
    "T (K)": np.array([300, 400, 500.0]),
    "solvent": np.array(["water", "ethyl acetate", "water"]),
}


def obeyed(text):
    return (Rule(text, {name: name for name in COLUMNS}).violation(COLUMNS) == 0).tolist()


def space(ranges, mixture=(), rules=()):
    return SearchSpace(
        {name: parse_variable(name, given) for name, given in ranges.items()},
        [Mixture(list(mixture), 1)] if mixture else [],
        [Rule(text, {name: name for name in ranges}) for text in rules],
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a + fly ash <= 0.3", [1, 1, 0]),
        ("a + `fly ash` < 0.3", [1, 0, 0]),
        ("a + Fly Ash - 0.3 = 0", [0, 1, 0]),
        ("1 < w/b ≤ 2", [0, 1, 0]),
        ("T (K) / w/b ^ 2 >= 1e2", [1, 1, 0]),
        ("count(a, fly ash, w/b) <= 2", [1, 0, 0]),
        ("(a > 0) + (w/b > 2) == 1", [0, 1, 0]),
        ("solvent != Water or abs(-a) > 0.2", [0, 1, 1]),
        ("not solvent == 'ethyl acetate' and max(a, 0.2) == 0.2", [1, 0, 0]),
        ("a / fly ash <= 1", [0, 1, 1]),
    ],
)
def test_rules(text, expected):
    assert obeyed(text) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a + flyash < 1", "Did you mean fly ash?"),
        ("solvent == watr", "Did you mean water?"),
        ("solvent + 1 < 2", "arithmetic on numbers"),
        ("a + 1", "must be a comparison"),
        ("a <", "cannot be read"),
        ("open('made', 'w') == 1", "may hold"),
        ("a.real > 0", "may hold"),
    ],
)
def test_a_bad_rule_is_named(text, message):
    with pytest.raises(ConfigError, match=f"{re.escape(repr(text))}.*{re.escape(message)}"):
        obeyed(text)


@given(
    st.lists(
        st.sampled_from([*COLUMNS, *"+-*/^()<>=,'`019. x", "count(", " or ", "_0"]), max_size=9
    )
)
def test_any_text_is_a_rule_or_a_config_error(words):
    try:
        assert len(obeyed("".join(words))) == 3
    except ConfigError as error:
        assert "candidates.constraints" in str(error)


def test_a_small_mixture_is_listed_whole():
    points = space(dict.fromkeys("abcd", (0, 1, 0.1)), "abcd").listed()
    assert len(np.unique(points, axis=0)) == len(points) == 286
    assert set(points.ravel()) == {n / 10 for n in range(11)}


@settings(max_examples=25)
@given(st.integers(3, 12), st.sampled_from([(), (0.05,), (0.01,)]), st.integers(0, 99))
def test_samples_and_their_neighbours_obey_everything(size, step, seed):
    names, rng = [f"x{n}" for n in range(size)], np.random.default_rng(seed)
    ranges = dict.fromkeys(names, (0, 0.6, *step)) | {"x0": (0.1, 0.3, *step), "T": (300, 900)}
    rules = [f"count({','.join(names)}) <= 3", "x1 <= 2 * x0"]
    allowed = space(ranges, names, rules)
    points = allowed.sample(100, rng)
    points = np.vstack([points, allowed.near(points, 100, 0.1, rng)])
    shares, heat = points[:, :-1], points[:, -1]
    assert len(points) > 50 and shares.sum(axis=1) == pytest.approx(1)
    assert (shares == shares.round(3)).all() and shares.min() >= 0 and shares.max() <= 0.6
    assert (shares[:, 0] >= 0.1).all() and (shares[:, 0] <= 0.3).all()
    assert ((shares > 0).sum(axis=1) <= 3).all() and (shares[:, 1] <= 2 * shares[:, 0]).all()
    assert np.isin(heat, range(300, 901)).all()


def test_rules_that_leave_almost_nothing_are_met():
    names = [f"x{n}" for n in range(10)]
    rules = [" + ".join(names) + " <= 0.5", "x0 == 2 * x1"]
    points = space(dict.fromkeys(names, (0, 1)), rules=rules).sample(1000, np.random.default_rng(0))
    assert len(points) > 300 and (points.sum(axis=1) < 0.5001).all()
    assert points[:, 0] == pytest.approx(2 * points[:, 1])


def test_mixtures_are_found_only_where_they_are_plain():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.dirichlet(np.ones(3), 20).round(2), columns=list("abc"))
    table.insert(1, "heat", rng.uniform(995, 1005, 20))
    table["trace"], table["hours"] = rng.uniform(0, 0.01, 20), 2
    assert find_mixtures(table) == [Mixture(list("abc"), 1)]
    assert find_mixtures(table.drop(columns="c")) == []
    table.loc[0, "a"] = np.nan
    assert find_mixtures(table) == [Mixture(list("abc"), 1)]
