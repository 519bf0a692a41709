"""The structure featurizer against matminer."""

import json
import time
import warnings

import numpy as np
from matminer.featurizers.structure import SiteStatsFingerprint
from pymatgen.core import Structure

from benchmarks.measure import Comparison
from labrun.config.composing import compose
from labrun.data.download import fetch
from labrun.materials.structures import geometry
from labrun.materials.structures.parsing import read_structure


def cpu_seconds(featurize, structures):
    featurize(structures[0])  # loads tables and kernels
    started = time.process_time()
    for structure in structures[1:]:
        featurize(structure)
    return time.process_time() - started


def featurizing(seed, count=30):
    """Both sides start from the same pymatgen objects, on one core."""
    dataset = compose(["experiment=matbench_jdft2d"]).task.dataset
    rows = json.loads(fetch(dataset.file, dataset.url, dataset.sha256).read_text())["data"]
    chosen = np.random.default_rng(seed).choice(len(rows), count + 1, replace=False)
    structures = [Structure.from_dict(rows[position][0]) for position in chosen]
    peer = SiteStatsFingerprint.from_preset("CrystalNNFingerprint_ops")
    with warnings.catch_warnings(action="ignore"):
        yield Comparison(
            f"featurize {count} structures of jdft2d",
            "matminer's SiteStatsFingerprint with CrystalNN",
            cpu_seconds(peer.featurize, structures),
            cpu_seconds(lambda each: geometry.describe(read_structure(each)), structures),
            "CPU time",
        )
