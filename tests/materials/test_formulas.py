import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pymatgen.core import Composition

from labrun.materials.elements import ATOMIC_NUMBERS
from labrun.materials.formulas import Reading, read_formula
from labrun.materials.spelling import FormulaError
from tests.support import REFERENCE

with (REFERENCE / "formulas.csv").open(encoding="utf-8") as file:
    TYPED = list(csv.DictReader(file))


def by_pymatgen(formula):
    return {element.Z: amount for element, amount in Composition(formula).items()}


@pytest.mark.parametrize("case", TYPED, ids=lambda case: case["typed"])
def test_reference_spellings(case):
    if case["reads_as"]:
        assert read_formula(case["typed"]) == pytest.approx(by_pymatgen(case["reads_as"]))
    else:
        with pytest.raises(FormulaError):
            read_formula(case["typed"])


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("3CaO·Al2O3", "Ca3O6Al2"),
        ("CuSO4 • 5 H2O", "CuSO9H10"),
        ("CaO.SiO2", "CaO3Si"),
        ("PbMg1/4Nb3/4O3", "PbMg0.25Nb0.75O3"),
        (r"$\mathrm{Bi_2Te_3}$", "Bi2Te3"),
        ("(La0.9,Ba0.1)2CuO4", "La1.8Ba0.2CuO4"),
        ("La₁.₈₅Sr₀.₁₅CuO₄", "La1.85Sr0.15CuO4"),
        ("Ba2Cu3O7Y", "Ba2Cu3O7Y"),
        ("Dy2O3", "Dy2O3"),
        ("Fe1 Se1\u00a0", "FeSe"),
        ("KSCN", "KSCN"),
        ("VOPO4", "VPO5"),
        ("C60", "C60"),
        ("Cu5e-05Al1", "Cu0.00005Al"),
        ("NiSb00.01", "NiSb0.01"),
        ("Sr2CuO4.", "Sr2CuO4"),
    ],
)
def test_other_spellings_are_read(typed, meant):
    assert read_formula(typed) == pytest.approx(by_pymatgen(meant))


@pytest.mark.parametrize(
    ("typed", "reason"),
    [
        ("CuSO4.5H2O", "decimal point"),
        ("Al2O3.2SiO2", "decimal point"),
        ("La1·85Sr0·15CuO4", "decimal point"),
        ("YBa2Cu3O6·95", "decimal point"),
        ("CuSO4 5H2O", "space"),
        ("NaxCoO2", "unknown"),
        ("La2CuO4+y", "unknown"),
        ("CoO2·xH2O", "unknown"),
        ("La2Cu04", "letter O"),
        ("Fe³⁺", "superscript"),
        ("Fe3+", "charge"),
        ("Bi2212", "acronym"),
        ("Hg-1201", "acronym"),
        ("BSCCO", "acronym"),
        ("2H-NbSe2", "phase"),
        ("MGB2", "MgB2"),
        ("NB3SN", "Nb3Sn"),
        ("SIO2", "SiO2"),
        ("CO3O4", "Co3O4"),
        ("Qa2O", "Qa is not an element"),
        ("Fe0", "zero"),
        ("(" * 11 + "H" + ")" * 11, "nested"),
        ("H2" * 501, "longer"),
        (float("nan"), "empty"),
        (12, "element symbols"),
    ],
)
def test_refusals_give_the_reason(typed, reason):
    with pytest.raises(FormulaError, match=reason):
        read_formula(typed)


def test_readings():
    assert read_formula("CuO(2-x)", Reading(nominal=True)) == by_pymatgen("CuO2")
    assert read_formula("YBa2Cu3O7-δ", Reading(nominal=True)) == by_pymatgen("YBa2Cu3O7")
    assert read_formula("Ba2OY", Reading(final_y_is_yttrium=True)) == by_pymatgen("Ba2OY")
    with pytest.raises(FormulaError, match="unknown"):
        read_formula("La2-xSrxCuO4", Reading(nominal=True))


TWO_LETTER = st.sampled_from([symbol for symbol in ATOMIC_NUMBERS if len(symbol) == 2])
AMOUNTS = st.dictionaries(
    TWO_LETTER, st.integers(1, 99).map(lambda n: n / 4), min_size=1, max_size=6
)
STYLES = [
    "{}{}".format,
    "{}<sub>{}</sub>".format,
    "{}_{{{}}}".format,
    " {} {} ".format,
    "[{}]{}".format,
    lambda symbol, amount: f"{symbol}{amount}".replace(".", ","),
    lambda symbol, amount: f"{symbol}{amount}".translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")),
]


@given(AMOUNTS, st.sampled_from(STYLES))
def test_any_style_reads_as_the_plain_one(amounts, style):
    typed = "".join(style(symbol, amount) for symbol, amount in amounts.items())
    assert read_formula(typed) == {ATOMIC_NUMBERS[s]: amount for s, amount in amounts.items()}


@given(
    st.lists(st.sampled_from([*"()[].,·-+/ _{}0129exδ", "Fe", "O", "H2O", "Y", "٣"]), max_size=9)
)
def test_any_text_is_read_or_refused(pieces):
    try:
        amounts = read_formula("".join(pieces))
    except FormulaError as error:
        assert str(error)
    else:
        assert amounts and all(0 < amount < float("inf") for amount in amounts.values())


@pytest.mark.parametrize(
    "grade",
    [
        "Al6061",
        "In625",
        "H13",
        "C45",
        "Ti64",
        "IN718",
        "SUS304",
        "S355N",
        "Ti6Al4V",
        "Ti6Al7Nb",
        "Ti13Nb13Zr",
        "Ti5Al2.5Sn",
        "Ti15Mo",
        "Mg3Al1Zn",
        "Fe18Cr8Ni",
        "AlSi10Mg",
        "AlSi7Mg0.3",
        "CuZn37",
        "TiAl6V4",
        "Sn63Pb37",
    ],
)
def test_a_grade_of_alloy_is_refused(grade):
    with pytest.raises(FormulaError, match="a grade of alloy"):
        read_formula(grade)


@pytest.mark.parametrize(
    "formula",
    [
        "Fe10Ni90",
        "C60",
        "C70",
        "S8",
        "B12",
        "Fe100",
        "YB66",
        "Ti3Al",
        "Ti2AlNb",
        "Ti3AlC2",
        "TiAl3",
        "Al7Cu2Fe",
        "AlB12",
        "NaZn13",
        "Nd2Fe14B",
        "Cu6Sn5",
        "Ti50Al46Nb4",
        "Fe70Cr20Ni10",
    ],
)
def test_a_formula_that_looks_like_a_grade_is_read(formula):
    assert read_formula(formula) == by_pymatgen(formula)
