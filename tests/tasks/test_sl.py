import pytest

from labrun.tasks.sl.simulate import feature_sets


def test_every_search_ends_at_the_best_and_is_counted(searched):
    pool, picks = searched.tables["sl/pool"], searched.tables["sl/picks"]
    known = pool[pool.known_at_start]
    assert len(known) == 20 and known.value.min() >= pool[~pool.known_at_start].value.max()
    searches = picks.groupby(["features", "strategy"])
    assert len(searches) == 6
    for (features, strategy), rows in searches:
        assert rows.value.iloc[-1] == pool.value.min()
        assert rows.formula.is_unique and not rows.formula.isin(known.formula).any()
        assert searched.metrics[f"sl/{features}/{strategy}/evaluations"] == len(rows)
        assert searched.metrics[f"sl/{features}/{strategy}/vs_random"] == pytest.approx(
            len(rows) / 10.5
        )


def test_feature_sets():
    assert feature_sets(list("abcdef"), 2, 4) == {"relevant": ["a", "b"], "all": list("abfe")}
    assert feature_sets(list("abcdef"), 5, 4)["all"] == list("abcde")
    assert feature_sets(list("abc"), 1, 30)["all"] == list("acb")
