import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from pymatgen.core import Lattice, Molecule, Structure
from scipy.spatial.transform import Rotation

from labrun.materials.structures import geometry
from labrun.materials.structures.crystal import MAX_SITES, StructureError
from labrun.materials.structures.identity import crystal_numbers
from labrun.materials.structures.neighbours import CUTOFF, compact, find_pairs
from labrun.materials.structures.parsing import read_structure

SPECIES = ["Li", "O", "Fe", "Cs", {"Li": 0.4}, {"Fe": 0.5, "Mn": 0.5}]
SALT = Structure.from_spacegroup("Fm-3m", Lattice.cubic(5.64), ["Na", "Cl"], [[0] * 3, [0.5] * 3])
quick = settings(max_examples=30, deadline=None, derandomize=True)


@st.composite
def structures(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    species = draw(st.lists(st.sampled_from(SPECIES), min_size=1, max_size=5))
    lattice = Lattice.from_parameters(*rng.uniform(2.5, 9, 3), *rng.uniform(70, 110, 3))
    structure = Structure(lattice, species, rng.random((len(species), 3)))
    assume((structure.distance_matrix + np.eye(len(species)) > 0.9).all())
    return structure


def features(structure):
    return pd.Series(geometry.describe(read_structure(structure))[0], geometry.LABELS)


def identities(*cells):
    fingerprints = np.array([geometry.describe(read_structure(cell))[1] for cell in cells])
    return crystal_numbers(np.zeros(len(cells), int), fingerprints)


@quick
@given(
    structures() | st.just(SALT),
    st.tuples(*[st.integers(1, 2)] * 3),
    st.tuples(*[st.integers(-4, 4)] * 3),
    st.integers(0, 2**32),
)
def test_features_ignore_the_cell_its_orientation_and_the_order_of_sites(one, sizes, shears, seed):
    rng = np.random.default_rng(seed)
    matrix = np.diag(sizes)
    matrix[np.triu_indices(3, 1)] = shears
    big = one * matrix
    order = rng.permutation(len(big))
    other = Structure(
        big.lattice.matrix @ Rotation.random(rng=rng).as_matrix(),
        [big[i].species for i in order],
        big.frac_coords[order] + rng.normal(size=3),
    )
    np.testing.assert_allclose(features(other), features(one), rtol=1e-7, atol=1e-8)
    assert len(set(identities(one, other))) == 1


@quick
@given(structures())
def test_neighbours_are_pymatgens(structure):
    structure = Structure(structure.lattice, ["Fe"] * len(structure), structure.frac_coords)
    ours = find_pairs(compact(read_structure(structure))).distance
    np.testing.assert_allclose(np.sort(ours), np.sort(structure.get_neighbor_list(CUTOFF)[3]))


def test_rock_salt_has_its_textbook_values():
    salt = features(SALT)
    assert salt["density"] == pytest.approx(SALT.density, rel=1e-3)
    assert salt["mean nearest distance"] == pytest.approx(2.82)
    assert salt["mean coordination"] == pytest.approx(6, abs=0.1)
    assert salt["mean angular order 4"] ** 0.5 == pytest.approx(0.764, abs=0.01)
    assert salt["bond gap from layers to a framework"] == 0


def test_graphite_is_layered():
    graphite = Structure.from_spacegroup(
        194, Lattice.hexagonal(2.46, 6.7), ["C", "C"], [[0, 0, 0.25], [1 / 3, 2 / 3, 0.25]]
    )
    found = features(graphite)
    assert found["bond gap from chains to layers"] == pytest.approx(0, abs=1e-6)
    assert found["bond gap from layers to a framework"] == pytest.approx(3.35 - 1.42, abs=0.01)


def test_a_split_site_is_not_its_own_neighbour():
    places = [[0.44, 0.5, 0.5], [0.56, 0.5, 0.5], [0, 0, 0]]
    split = Structure(Lattice.cubic(4.5), [{"Li": 0.5}, {"Li": 0.5}, "Cl"], places)
    assert features(split)["minimum nearest distance"] > 3


def test_rounding_makes_no_other_crystal_but_stacking_does():
    def wurtzite(third):
        places = [[third, 1 - third, 0], [1 - third, third, 0.5]]
        places += [[x, y, z + 0.375] for x, y, z in places]
        return Structure(Lattice.hexagonal(3.825, 6.247), ["Zn", "Zn", "S", "S"], places)

    blende = Structure.from_spacegroup(216, Lattice.cubic(5.41), ["Zn", "S"], [[0] * 3, [0.25] * 3])
    exact, rounded, cubic = identities(wurtzite(1 / 3), wurtzite(0.333), blende)
    assert exact == rounded != cubic


def extended_xyz(structure):
    cell = " ".join(map(str, structure.lattice.matrix.ravel()))
    atoms = "".join(f"{site.specie} {site.x} {site.y} {site.z}\n" for site in structure)
    return f'{len(structure)}\nLattice="{cell}" Properties=species:S:1:pos:R:3\n{atoms}'


@pytest.mark.parametrize(
    "write",
    [
        lambda s: s.to(fmt="cif"),
        lambda s: s.to(fmt="cif", symprec=0.01).replace("\n", "\r\n"),
        lambda s: s.to(fmt="poscar"),
        lambda s: json.dumps(s.as_dict()),
        lambda s: s.copy().add_oxidation_state_by_guess(),
        lambda s: Structure.from_dict(read_structure(s).as_dict()),
        extended_xyz,
    ],
)
def test_every_format_gives_the_same_features(write):
    np.testing.assert_allclose(features(write(SALT)), features(SALT), atol=1e-6)


@pytest.mark.parametrize(
    ("cell", "reason"),
    [
        ("some\nnotes", "not CIF"),
        (SALT.to(fmt="cif")[:250], "damaged"),
        ('{"sites": [', "damaged"),
        (SALT.to(fmt="cif") + SALT.to(fmt="cif").replace("data_", "data_2"), "several"),
        (extended_xyz(SALT) * 2, "several"),
        ("1\nan atom\nH 0 0 0\n", "no periodic cell"),
        (Molecule(["H"], [[0, 0, 0]]), "no periodic cell"),
        ("x\n1.0\n3 0 0\n0 3 0\n0 0 3\n1\nDirect\n0 0 0\n", "does not name its elements"),
        (Structure(Lattice.cubic(3), ["X"], [[0, 0, 0]]), "X is not an element"),
        (Structure(Lattice.cubic(0.4), ["Fe"], [[0, 0, 0]]), "less than 1 Å³"),
        (Structure(Lattice.cubic(4), ["Fe", "O"], [[0, 0, 0], [0.99, 0, 0]]), "Å apart"),
        ({"lattice": {}, "sites": [{}] * (MAX_SITES + 1)}, "more than 2,000 sites"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_a_bad_structure_is_refused_with_its_reason(cell, reason):
    with pytest.raises(StructureError, match=reason):
        features(cell)
