"""Telling the grade of an alloy from a formula. A grade's numbers are not counts of atoms."""

import re

GRADE = "a grade of alloy, not a formula"

_ALLOYING = "(?:Al|Bi|Co|Cr|Cu|Fe|Mg|Mn|Mo|Nb|Ni|Pb|Si|Sn|Ta|V|Zn|Zr)"
_SHARE = r"\d+(?:\.\d+)?"
_FROM_5 = r"(?:[5-9]|[12]\d)(?:\.\d+)?"
_ADDITIONS = rf"(?:{_ALLOYING}(?:\d(?:\.\d+)?)?)*"
_GRADES = re.compile(
    "|".join([
        # One element and a number: Al6061, H13, C45. Cages of atoms and Fe100 are formulas.
        r"(?!(?:C(?:60|7[068]|8[024])|B105|Si46|Si136|Ge46|[A-Z][a-z]?100)$)"
        r"[A-Z][a-z]?(?:1[3-9]|[2-9]\d|\d{3,})",
        # Capitals and a long number: IN718, SUS304. YB66 is a boride.
        r"[A-Z]{2,}\d{3,}[A-Z]{0,2}|S\d{3}[A-Z]{1,2}|HY80",
        # Weight per cent before each addition: Ti6Al4V, Ti15Mo, Mg3Al1Zn, Al7Si0.3Mg, Fe18Cr8Ni.
        rf"Ti(?:[3-9]|[1-4]\d)(?:\.\d+)?(?:Al|Mo|Nb|V[23](?:Fe|Cr))(?:{_SHARE}{_ALLOYING})+",
        r"Ti[1-4]\d(?:Mo|Nb|Ta|Zr)",
        rf"(?:Al|Mg){_SHARE}{_ALLOYING}(?:0\.\d+|1){_ALLOYING}|Fe[12]\dCr(?:{_SHARE}{_ALLOYING})+",
        # Weight per cent after each addition to a base metal: AlSi10Mg, CuZn37, TiAl6V4.
        rf"(?:Al(?:Si|Mg|Zn){_FROM_5}|AlCu4(?=[A-Z])|MgAl[6-9]|TiAl[56](?=[A-Z])){_ADDITIONS}",
        rf"(?:CuZn[1-4]\d|CuSn(?:[68]|1[02])|Cu(?:Ni|Al)[1-3]0|NiCr[12]\d){_ADDITIONS}",
        # The standard solders, which are named by weight.
        r"Sn63Pb37|Sn60Pb40|Sn62Pb36Ag2|Sn42Bi58",
        r"Sn96\.5Ag3(?:\.0)?Cu0\.5|Sn96\.5Ag3\.5|Sn99\.3Cu0\.7",
    ])
)  # fmt: skip


def is_grade(text: str) -> bool:
    return bool(_GRADES.fullmatch(text))
