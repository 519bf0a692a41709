import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from labrun.data.folds import Rows


@given(st.integers(0, 1000), st.booleans(), st.integers(12, 60))
def test_a_group_is_never_divided(seed, stratify, count):
    groups = np.concatenate([np.arange(12), np.random.default_rng(seed).integers(12, size=count)])
    rows = Rows(groups, groups % 3)
    folds = rows.deal(4, stratify, seed)
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(len(groups)))
    for train, test in [*folds, rows.hold_out(0.2, stratify, seed)]:
        assert len(train) + len(test) == len(groups) and not set(groups[train]) & set(groups[test])
        assert not stratify or set(groups[test] % 3) == set(groups[train] % 3) == {0, 1, 2}


def test_a_class_of_one_stays_in_training():
    fold = Rows(np.arange(6), np.array([0, 1, 1, 1, 1, 1])).hold_out(0.2, True, 0)
    assert 0 in fold.train and len(fold.test) == 1
