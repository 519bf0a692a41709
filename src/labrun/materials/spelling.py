"""Rewriting a formula as people type it into a plain one, or refusing it."""

import re
import unicodedata

from labrun.errors import DataError
from labrun.materials.elements import ATOMIC_NUMBERS

MAX_NESTING = 10

UNKNOWN_AMOUNT = "an amount is unknown"
NOT_ELEMENTS = "not made of element symbols"
ACRONYM = "an acronym, not a formula"
NO_SHARES = "the shares of the elements in brackets are not given"
AMBIGUOUS_DOT = "a dot may be a decimal point or a hydrate's dot"


class FormulaError(DataError):
    """A formula that cannot be read without guessing. The message is the reason."""


_MARKUP = re.compile(r"</?(?:sub|i|b|em)>|\\(?:mathrm|text|ce|rm)\b|\$", re.IGNORECASE)
_SUPERSCRIPT = re.compile(r"[²³¹⁰-⁻^]|<sup>", re.IGNORECASE)
_SYMBOLS = str.maketrans(
    {
        **dict.fromkeys("−–—‐‑", "-"),
        **dict.fromkeys("•⋅∙*・", "·"),
        **dict.fromkeys("\u200b\ufeff\u00ad"),
        "⁄": "/",
    }
)
_VARIABLE = r"(?:\\?delta|[xyzdnδΔ∂εαβγXYZD])"
_OFFSET = re.compile(rf"(?<=[\d)])(?:\+/?-|[-+±])[\d.]*{_VARIABLE}(?![a-z\d])")
_LOWER_CASE_AMOUNT = re.compile(r"[\d)][-+±]?[xyzdnδΔ]|δ|[A-Z][a-z][xyz](?![a-z])|O[XZ]$")
_ADDUCT = re.compile(r"([\d.]*)(.*)")
_CLOSING = {"(": ")", "[": "]", "{": "}"}


def respell(typed: str, nominal: bool) -> str:
    """Return the formula in plain symbols, amounts and round brackets."""
    if _SUPERSCRIPT.search(typed):
        raise FormulaError("a superscript marks a charge or an isotope")
    text = _MARKUP.sub("", unicodedata.normalize("NFKC", typed).translate(_SYMBOLS))
    text = re.sub(r"_\{([^{}]*)\}|_", lambda subscript: subscript[1] or "", text)
    if re.search(r"[\d.]\s+[\d.]|[A-Z]\s+[a-w]", text) and not re.search(r"[a-z]{3}", text):
        raise FormulaError("a space splits an amount or a symbol")
    text = _with_round_brackets(re.sub(r"\s+", "", text).removesuffix("."))
    text = re.sub(r"(?<=\d),(?=\d)", ".", text)
    text = re.sub(r"(?<![\d.])(\d{1,2})/(\d{1,2})(?![\d.])", _as_decimal, text)
    text = _without_site_commas(text)
    if nominal:
        text = re.sub(r"\(([\d.]+)\)", r"\1", _OFFSET.sub("", text))  # O(7-x) too
    _refuse_unknown_amounts(text)
    return _with_adducts_in_brackets(text)


def letter_case_hint(text: str) -> str:
    """Return `Nb3Sn` for `nb3sn`, or nothing if no change of case gives element symbols."""
    symbols = "|".join(sorted(ATOMIC_NUMBERS, key=len, reverse=True))
    token = re.compile(rf"{symbols}|[\d.()]+", re.IGNORECASE)
    tokens = token.findall(text)
    return "".join(map(str.capitalize, tokens)) if "".join(tokens) == text else ""


def _with_round_brackets(text: str) -> str:
    expected: list[str] = []
    for character in text:
        if character in _CLOSING:
            expected.append(_CLOSING[character])
            if len(expected) > MAX_NESTING:
                raise FormulaError(f"brackets are nested more than {MAX_NESTING} deep")
        elif character in ")]}" and (not expected or expected.pop() != character):
            raise FormulaError("a bracket closes that was not opened")
    if expected:
        raise FormulaError("a bracket is not closed")
    return text.translate(str.maketrans("[]{}", "()()"))


def _as_decimal(fraction: re.Match[str]) -> str:
    numerator, denominator = int(fraction[1]), int(fraction[2])
    return repr(numerator / denominator) if 0 < numerator < denominator else fraction[0]


def _without_site_commas(text: str) -> str:
    """Read `(La0.9,Ba0.1)`, where every element has its share, and refuse `(La,Ba)`."""

    def site(bracket: re.Match[str]) -> str:
        shares = bracket[1].split(",")
        if not all(re.fullmatch(r"[A-Z][a-z]?[\d.]+", share) for share in shares):
            raise FormulaError(NO_SHARES)
        return f"({''.join(shares)})"

    return re.sub(r"\(([^(),]*,[^()]*)\)", site, text)


def _refuse_unknown_amounts(text: str) -> None:
    if text[:1].islower() and text.isascii() and "-" not in text:
        return  # a matter of letter case, which the caller explains
    if re.match(r"(\d+[HTRC][a-d']?|[α-ω]'?|[a-z]+)-", text):
        raise FormulaError("it starts with the name of a phase")
    if re.fullmatch(r"[A-Z][a-z]?-\d{3,4}", text):
        raise FormulaError(ACRONYM)
    joined_to_symbol = (
        match[0] not in ATOMIC_NUMBERS
        for match in re.finditer(r"[A-Z][xyz](?![a-z])|O[dn]\b", text)
    )
    if _OFFSET.search(text) or _LOWER_CASE_AMOUNT.search(text) or any(joined_to_symbol):
        raise FormulaError(UNKNOWN_AMOUNT)
    if re.search(r"[A-Za-z)]-[\d.]", re.sub(r"\de-\d", "", text)):
        raise FormulaError("an amount is negative")
    if text.endswith(("+", "-")):
        raise FormulaError("it ends in a charge")


def _with_adducts_in_brackets(text: str) -> str:
    """Turn `CuSO4·5H2O` into `(CuSO4)(H2O)5`."""
    # A full stop with no digit after it cannot be a decimal point.
    parts = re.split(r"·|\.(?=[A-Z(])", text)
    if len(parts) == 1:
        return text
    bracketed = []
    for part, following in zip(parts, [*parts[1:], ""], strict=True):
        count, unit = _ADDUCT.findall(part)[0]
        if re.match(r"[xyzn][A-Z(]", unit):
            raise FormulaError(UNKNOWN_AMOUNT)
        # Older British papers raise the decimal point: La1·85Sr0·15CuO4.
        lone_element = count and len(re.findall(r"[A-Z]", unit)) < 2
        cut_amount = re.search(r"[A-Za-z][01]$", unit) and re.match(r"\d(?!.*H2O$)", following)
        if not unit or lone_element or cut_amount:
            raise FormulaError(AMBIGUOUS_DOT)
        bracketed.append(f"({unit}){count}")
    return "".join(bracketed)
