"""Formula templates, such as La{2-x}Sr{x}CuO4."""

import ast
import operator
import re
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from labrun.errors import ConfigError

MAX_LENGTH = 500

_FIELD = re.compile(r"\{([^{}]*)\}")
_NONE_OF_AN_ELEMENT = re.compile(r"[A-Z][a-z]?0(?![\d.])")
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.USub: operator.neg,
}


class Template:
    """Each pair of braces holds arithmetic on variables, or a variable that stands for elements."""

    def __init__(self, text: str) -> None:
        if len(text) > MAX_LENGTH:
            raise ConfigError(f"The template is longer than the limit of {MAX_LENGTH} characters.")
        pieces = _FIELD.split(re.sub(r"\s+", "", text).replace("−", "-"))
        self._plain, self._fields = pieces[0::2], [_parsed(field) for field in pieces[1::2]]
        if not self._fields or re.search("[{}]", "".join(self._plain)):
            raise ConfigError(
                f"In the template {text}, put what varies in braces, as in La{{2-x}}Sr{{x}}CuO4."
            )

    @property
    def variables(self) -> list[str]:
        nodes = (node for field in self._fields for node in ast.walk(field))
        return list(dict.fromkeys(node.id for node in nodes if isinstance(node, ast.Name)))

    def formulas(self, values: Mapping[str, np.ndarray]) -> list[str | None]:
        """Return a formula for each position of the arrays, or None where an amount is negative."""
        count = len(next(iter(values.values())))
        with np.errstate(all="ignore"):
            fields = [_texts(np.broadcast_to(_value(f, values), count)) for f in self._fields]
        form = "{}".join(self._plain)
        return [
            None if None in row else _NONE_OF_AN_ELEMENT.sub("", form.format(*row))
            for row in zip(*fields, strict=True)
        ]


def _parsed(field: str) -> ast.expr:
    try:
        return ast.parse(re.sub(r"\b([\d.]+)(?=[^\W\d]|\()", r"\1*", field), mode="eval").body
    except (SyntaxError, ValueError):
        raise ConfigError(f"Cannot read {{{field}}} in the template.") from None


def _value(node: ast.expr, values: Mapping[str, np.ndarray], alone: bool = True) -> Any:
    match node:
        case ast.Constant(int() | float() as number) if abs(number) < 1e12:
            return np.float64(number)
        case ast.Name(name) if alone or values[name].dtype.kind == "f":
            return values[name]
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](_value(left, values, False), _value(right, values, False))
        case ast.UnaryOp(sign, operand) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](_value(operand, values, False))
    raise ConfigError(f"A template takes numbers with + - * and /, not {ast.unparse(node)}.")


def _texts(values: np.ndarray) -> list[str | None]:
    if values.dtype.kind != "f":
        return values.tolist()
    distinct, positions = np.unique(values.round(8) + 0.0, return_inverse=True)  # no −0
    written = [
        np.format_float_positional(amount, trim="-") if 0 <= amount < np.inf else None
        for amount in distinct
    ]
    return [written[position] for position in positions]
