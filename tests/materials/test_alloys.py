import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pymatgen.core import Composition

from labrun.materials.alloys import amounts_named
from labrun.materials.elements import SYMBOLS
from labrun.materials.formulas import FormulaError, read_formula


def fractions(text):
    amounts = read_formula(text)
    return {SYMBOLS[z]: amount / sum(amounts.values()) for z, amount in amounts.items()}


def by_weight(**weights):
    return pytest.approx(Composition.from_weight_dict(weights).fractional_composition.as_dict())


@pytest.mark.parametrize(
    "text",
    [
        "Fe-18Cr-8Ni",
        "Fe–18Cr–8Ni",
        "Fe - 18 Cr - 8,0 Ni",
        "Fe-18%Cr-8%Ni",
        "Fe-18wt%Cr-8 wt.% Ni",
        "Fe-18Cr-8Ni (wt%)",
        "Fe bal. Cr 18 Ni 8",
        "Cr18, Ni8, Fe balance",
        "Fe(bal)Cr18Ni8",
        "Cr: 18; Ni: 8; Fe: Bal.",
        "18Cr-8Ni-bal.Fe",
        "18Cr, 8Ni, Fe bal.",
        "Fe74Cr18Ni8 wt%",
        "Fe0.74Cr0.18Ni0.08 mass%",
        "FeCr18Ni8 wt%",
    ],
)
def test_spellings_of_a_stainless_steel(text):
    assert fractions(text) == by_weight(Fe=74, Cr=18, Ni=8)


@settings(derandomize=True, max_examples=50)
@given(
    st.lists(
        st.sampled_from([SYMBOLS[z] for z in range(1, 93)]), min_size=2, max_size=6, unique=True
    ),
    st.lists(st.integers(1, 1900), min_size=5, max_size=5),
)
def test_weights_convert_as_in_pymatgen(symbols, hundredths):
    additions = {symbol: n / 100 for symbol, n in zip(symbols[1:], hundredths, strict=False)}
    text = symbols[0] + "".join(f"-{n:g}{symbol}" for symbol, n in additions.items())
    shares = {symbols[0]: 100 - sum(additions.values()), **additions}
    assert fractions(text) == by_weight(**shares)
    assert fractions(f"{text} at%") == pytest.approx({s: n / 100 for s, n in shares.items()})


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Fe-60Cr-50Ni", "100% or more"),
        ("Fe-18Cr-8Cr", "twice"),
        ("Fe-18wt%Cr-8at%Ni", "mixes"),
        ("Ti6Al4V wt%", "no amount by weight"),
        ("NaCl wt%", "no amount by weight"),
        ("Al6061 wt%", "grade"),
        ("Fe-17-19Cr", "negative"),
        ("Fe bal. Cr 17-19", "."),
        ("Fe bal. Ni bal. Cr 18", "."),
        ("Fe-Cr", "character"),
    ],
)
def test_an_unclear_alloy_is_refused(text, reason):
    with pytest.raises(FormulaError, match=reason):
        read_formula(text)


@pytest.mark.parametrize(
    ("heading", "amounts"),
    [
        ("Composition (wt%)", "weight"),
        ("alloy, wt. %", "weight"),
        ("composition_wt", "weight"),
        ("Mass fraction", "weight"),
        ("Formula [at.%]", "atoms"),
        ("Composition", None),
        ("formula weight", None),
        ("Format %", None),
    ],
)
def test_a_heading_says_what_the_amounts_are(heading, amounts):
    assert amounts_named(heading) == amounts
