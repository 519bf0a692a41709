import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from labrun.errors import ConfigError
from labrun.materials.formulas import read_formula
from labrun.materials.templates import Template


def filled(text, **values):
    return Template(text).formulas({name: np.array(value) for name, value in values.items()})


def test_amounts_and_elements():
    assert filled("La{2-x}Sr{x}CuO4", x=[0, 0.1 + 0.2, 2, 2.5]) == [
        "La2CuO4",
        "La1.7Sr0.3CuO4",
        "Sr2CuO4",
        None,
    ]
    assert filled("{A}{1 − 2x}O{3-x/2}", A=["Ba", "Sr"], x=[0.1, 1e-5]) == [
        "Ba0.8O2.95",
        "Sr0.99998O2.999995",
    ]
    assert filled("Fe{1/x}Co10", x=[0.0, 0.1]) == [None, "Fe10Co10"]


@pytest.mark.parametrize(
    "text", ["La2-xSrx", "La{x", "La{}", "La{x**x}", "La{f(x)}", "La{x.real}", "{A+1}", "La{'a'}"]
)
def test_anything_but_arithmetic_is_refused(text):
    with pytest.raises(ConfigError):
        filled(text, x=[1.0], A=["Ba"], f=[1.0])


@given(st.integers(0, 1000))
def test_a_formula_reads_back_as_its_amounts(thousandths):
    x = thousandths / 1000
    (formula,) = filled("(Bi{1-x}Sb{x})2(TeO){x}Se3", x=[x])
    expected = {83: 2 - 2 * x, 51: 2 * x, 52: x, 8: x, 34: 3}
    assert read_formula(formula) == pytest.approx(
        {number: n for number, n in expected.items() if n}
    )
