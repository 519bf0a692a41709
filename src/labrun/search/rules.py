"""Rules on a candidate's inputs, such as `fly ash + slag <= 0.5`. They are parsed, never run."""

import ast
import re
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import numpy as np

from labrun.errors import ConfigError, suggest

Columns = Mapping[str, np.ndarray]

_LONGEST = 2_000
_TOLERANCE = 1e-9  # 0.1 + 0.2 <= 0.3 holds
_ARITHMETIC: dict[type, Callable[..., Any]] = {
    ast.Add: lambda a, b: np.where(_are_close(a, -b), 0, a + b),
    ast.Sub: lambda a, b: np.where(_are_close(a, b), 0, a - b),
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
}
_FUNCTIONS: dict[str, Callable[[list[Any]], Any]] = {
    **dict.fromkeys(("count", "nonzero", "count_nonzero"), lambda xs: sum(x != 0 for x in xs)),
    "sum": sum,
    "min": lambda xs: reduce(np.minimum, xs),
    "max": lambda xs: reduce(np.maximum, xs),
}
_SIGNS = {"≤": "<=", "≥": ">=", "≠": "!=", "−": "-", "×": "*", "^": "**", "=": "=="}


class Rule:
    """`spellings` maps each way to write a column to its name."""

    def __init__(self, text: str, spellings: Mapping[str, str]) -> None:
        self.text, self.spellings = text, spellings
        self.names: list[str] = []
        self._words_found: set[str] = set()  # later rows, which are fewer, may lack them
        # Columns become _0, _1 and so on, since their names may hold spaces and signs.
        known = sorted(filter(None, spellings), key=len, reverse=True)
        bare = "|".join(re.escape(name) for name in known if not re.fullmatch(r"[\d.]+", name))
        quoted = r"""`[^`]*`|'[^']*'|"[^"]*\""""
        token = rf"{quoted}|(?<![\w.])(?i:{bare or '(?!)'})(?!\w)|[≤≥≠−×^]|(?<![<>=!])=(?!=)"
        try:
            if len(text) > _LONGEST:
                raise SyntaxError
            self._tree = ast.parse(re.sub(token, self._replace, text).strip(), mode="eval").body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            raise self._error(f"cannot be read. It may name: {', '.join(self._columns)}.") from None

    def violation(self, columns: Columns) -> np.ndarray:
        """Return how far each row is from obeying the rule, which is 0 if it does."""
        with np.errstate(all="ignore"):
            try:
                distance = self._violation(self._tree, columns)
            except (TypeError, RecursionError):
                raise self._error(
                    "must do arithmetic on numbers, and compare names by ==."
                ) from None
        n_rows = len(next(iter(columns.values())))
        return np.broadcast_to(np.nan_to_num(distance, nan=1e100, posinf=1e100), n_rows)

    @property
    def _columns(self) -> list[str]:
        return list(dict.fromkeys(self.spellings.values()))

    def _replace(self, match: re.Match[str]) -> str:
        word = match[0].strip("`'\"")
        same_letters = (name for key, name in self.spellings.items() if key.lower() == word.lower())
        if name := self.spellings.get(word) or next(same_letters, None):
            self.names.append(name)
            return f" _{len(self.names) - 1} "
        return _SIGNS.get(word) or (repr(word) if word != match[0] else word)

    def _violation(self, node: ast.expr, columns: Columns) -> Any:
        match node:
            case ast.BoolOp(op, parts):
                join = np.add if isinstance(op, ast.And) else np.fmin
                return reduce(join, [self._violation(part, columns) for part in parts])
            case ast.UnaryOp(ast.Not(), part):
                return 1.0 * (self._violation(part, columns) == 0)
            case ast.Compare(first, signs, others):
                sides = [self._value(side, columns) for side in (first, *others)]
                return sum(map(self._compare, sides, signs, sides[1:]))
        raise self._error("must be a comparison, as in a + b <= 0.5.")

    def _compare(self, left: Any, sign: ast.cmpop, right: Any) -> Any:
        if any(np.asarray(side).dtype.kind in "OU" for side in (left, right)):
            return self._compare_names(left, sign, right)
        excess = right - left if isinstance(sign, ast.Gt | ast.GtE) else left - right
        close = _are_close(left, right)
        match sign:
            case ast.LtE() | ast.GtE():
                return np.where(close, 0, np.maximum(excess, 0))
            case ast.Lt() | ast.Gt():
                return np.where(close, _TOLERANCE, np.maximum(excess, 0))
            case ast.Eq():
                return np.where(close, 0, abs(excess))
            case ast.NotEq():
                return 1.0 * close
        raise self._error("may compare only with <, <=, >, >=, == and !=.")

    def _compare_names(self, left: Any, sign: ast.cmpop, right: Any) -> Any:
        for side, other in ((left, right), (right, left)):
            if isinstance(side, str) and side not in self._words_found:
                is_text = isinstance(other, np.ndarray) and other.dtype.kind in "OU"
                options = sorted(set(map(str, other))) if is_text else self._columns
                if side.lower() not in map(str.lower, options):
                    raise self._error(f"names {side}, which is unknown. {suggest(side, options)}")
                self._words_found.add(side)
        if not isinstance(sign, ast.Eq | ast.NotEq):
            raise TypeError
        first, second = (np.char.lower(np.asarray(side, str)) for side in (left, right))
        return 1.0 * ((first == second) != isinstance(sign, ast.Eq))

    def _value(self, node: ast.expr, columns: Columns) -> Any:
        match node:
            case ast.Constant(int() | float() as number) if abs(number) < 1e300:
                return np.float64(number)
            case ast.Name(name) if name in [f"_{i}" for i in range(len(self.names))]:
                return columns[self.names[int(name[1:])]]
            case ast.Name(word) | ast.Constant(str() as word):
                return word
            case ast.BinOp(left, op, right) if type(op) in _ARITHMETIC:
                return _ARITHMETIC[type(op)](*self._numbers([left, right], columns))
            case ast.UnaryOp(op, operand) if type(op) in _ARITHMETIC:
                return _ARITHMETIC[type(op)](*self._numbers([operand], columns))
            case ast.Call(ast.Name("abs"), [operand], []):
                return abs(*self._numbers([operand], columns))
            case ast.Call(ast.Name(name), [_, *_] as operands, []) if name in _FUNCTIONS:
                return _FUNCTIONS[name](self._numbers(operands, columns))
            case ast.Compare():
                return 1.0 * (self._violation(node, columns) == 0)
        raise self._error("may hold + - * / ^, comparisons, and count, sum, min, max and abs.")

    def _numbers(self, nodes: list[ast.expr], columns: Columns) -> list[Any]:
        values = [self._value(node, columns) for node in nodes]
        for word in values:
            if isinstance(word, str):
                raise self._error(f"names {word}, which is unknown. {suggest(word, self._columns)}")
        return [np.asarray(value).astype(float, casting="same_kind") for value in values]

    def _error(self, complaint: str) -> ConfigError:
        return ConfigError(f"The rule {self.text[:200]!r} of candidates.constraints {complaint}")


def unsatisfied(rules: list[Rule], violations: np.ndarray) -> ConfigError:
    """Name the rules that no row obeys, or else all of them. `violations` has a row a rule."""
    never = [rule for rule, row in zip(rules, violations, strict=True) if row.all()]
    named = " and ".join(repr(rule.text) for rule in never or rules)
    return ConfigError(f"No candidate satisfies {named} of candidates.constraints.")


def _are_close(first: Any, second: Any) -> Any:
    return abs(first - second) <= _TOLERANCE * np.minimum(abs(first), abs(second))
