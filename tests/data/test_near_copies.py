import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from sklearn.datasets import load_digits

from benchmarks.near_copies import EDITS, groups_of, thumbnails
from labrun.data.images import duplicates


def texture(rng, cells):
    return Image.fromarray(rng.integers(220, size=(cells, cells, 3), dtype="u1")).resize((96, 64))


@settings(max_examples=10)
@given(st.integers(0, 1000), st.integers(5, 60))
def test_copies_are_joined_to_their_own_original(seed, cells):
    rng = np.random.default_rng(seed)
    originals = [texture(rng, cells) for _ in range(5)]
    copies = [edit(picture) for edit in EDITS.values() for picture in originals]
    groups = groups_of(thumbnails(originals + copies)).reshape(-1, 5)
    assert (groups == groups[0]).all() and len(set(groups[0])) == 5


@pytest.mark.parametrize("pattern", ["blank", "stripes", "disc"])
def test_one_pattern_under_fresh_noise_is_no_copy(pattern):
    y, x = np.mgrid[-32:32, -32:32]
    base = {"blank": 0 * x, "stripes": np.sin(x / 2), "disc": np.hypot(x, y) < 16}[pattern]
    pictures = 128 + 80 * base + np.random.default_rng(0).normal(0, 5, (100, 64, 64))
    assert len(set(groups_of(thumbnails(pictures)))) == 100


def test_another_colour_a_mark_or_much_more_light_makes_another_picture():
    grey = np.asarray(texture(np.random.default_rng(0), 20).convert("L").convert("RGB")) / 2
    marked = grey.copy()
    marked[20:26, 20:26] = 255
    pictures = [grey, grey * [1.3, 0.8, 1], marked, grey + 100]
    assert len(set(groups_of(thumbnails(pictures)))) == 4


def test_the_digits_stay_distinct():
    assert len(set(groups_of(thumbnails(load_digits().images * 255 / 16)))) == 1797


def test_look_alikes_cost_a_few_comparisons_each(monkeypatch):
    compared, compare = [], duplicates._are_copies
    monkeypatch.setattr(
        duplicates, "_are_copies", lambda a, b: compared.append(len(a)) or compare(a, b)
    )
    rng = np.random.default_rng(0)
    groups_of(
        np.uint8(rng.integers(190, size=(20, 20, 1)) + rng.integers(60, size=(1000, 20, 20, 3)))
    )
    assert 1000 < sum(compared) < 10_000
