"""What a heading says about its column."""

import re
import unicodedata

from labrun.data.tables import units
from labrun.data.tables.columns import without_unit

_ID = "ids?|uu?id|guid|serial|barcode|accession|编号|番号"
_TAG = f"{_ID}|name|no|nr|num|number|#|code|label|index|idx"
_SAMPLE = "sample|specimen|coupon|probe|muestra|campione|amostra|[eé]chantillon|試料|样品|試験片"
_THING = "mix|material|compound|alloy|cell|device|wafer|part|piece|subject|patient|icsd|mp"
_REPEAT = "rep|replicate|replica|repeat|repetition|duplicate|trial|run|shot|attempt|wdh"
_ROW = f"{_SAMPLE}|{_THING}|{_REPEAT}|row|entry|record|exp|experiment|test|measurement|reading|lot"
_SPREAD = "std|stdev|stddev|sd|sem|dev|deviation|standard|err|error|uncertainty|unc|ci"
_AVERAGE = "mean|avg|average|median"
_SETTING = (
    "t|x|temp|temperature|time|duration|age|days?|hours?|pressure|dose|doping|dopant|content|conc|"
    "concentration|fraction|amount|loading|ph|cycles?|layers?|steps?|passes|field|frequency|"
    "wavelength|wavenumber|nominal|initial|set|setpoint|standards?"
)
_QUANTITY = (
    "atomic|angle|speed|rate|flow|load|force|power|voltage|current|mass|weight|size|length|depth|"
    "width|height|thickness|distance|position|volume|energy|level|count|strain|stress|heat"
)


def words(heading: str) -> list[str]:
    """Split `SampleID_2 (K)` into sample, id and 2."""
    text = without_unit(heading)[0] if has_unit(heading) else heading
    text = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", unicodedata.normalize("NFKC", text))
    return re.findall(r"[^\W\d_]+|\d+|#", text.casefold())


def has_unit(heading: str) -> bool:
    unit = without_unit(heading)[1]
    return bool(units.COMMON.fullmatch(unit) or re.search(r"[/%°\\]|^[A-Zmg]$", unit))


def labels_the_row(heading: str) -> bool:
    """Tell the heading of an id, a name, a note, a reference, a date or a replicate counter."""
    return (
        is_date(heading)
        or bool(re.fullmatch(r"S/?N|s/n", heading))
        or _has(heading, f"{_ID}|names?|notes?|comments?|remarks?|refs?|references?|citations?")
        or _has(heading, "doi|url|link|authors?|status|pending|unnamed")
        or _is(
            heading, f"no|nr|#|index|idx|{_REPEAT}|row|sample|source|entry|(run|std|test) ?order"
        )
        or _is(heading, f"({_ROW}|source|s|sl|sr) ?({_TAG})")
    )


def may_be_id(heading: str) -> bool:
    """Tell a heading such as `new index`, which a quantity such as `melt index` may have too."""
    return _has(heading, f"{_TAG}|key|order|{_ROW}")


def names_a_sample(heading: str) -> bool:
    return heading == "S/N" or _is(
        heading, f"({_SAMPLE}) ?({_TAG})?|({_THING}) ?({_TAG})|({_ID}|name)( ?({_TAG}))?"
    )


def names_a_batch(heading: str) -> bool:
    return not has_unit(heading) and _is(heading, f"(batch|lot) ?({_TAG})?")


def says_who_measured(heading: str) -> bool:
    who = "operator|technician|analyst|student|tester|lab|laboratory|instrument"
    return _is(heading, f"({who}) ?({_TAG})?|(measured|tested) by")


def is_date(heading: str) -> bool:
    return _has(heading, "date|datum|datetime|timestamp|year")


def is_setting(heading: str) -> bool:
    """Tell a condition that is chosen, such as a test temperature, from a measured property."""
    measured = "curie|n[eé]el|debye|melting|boiling|glass|transition|critical|peak|onset|c|g|m"
    return _has(heading, _SETTING) and not _has(heading, measured)


def is_quantity(heading: str) -> bool:
    return has_unit(heading) or _has(heading, f"{_SETTING}|{_QUANTITY}")


def names_a_class(heading: str) -> bool:
    return _has(heading, "class|label|category|type|phase")


def repeats(heading: str, target: str) -> bool:
    """Tell another run of the target, or its error bar: `y run 2` or `y std` beside `y`."""
    return _has(heading, f"{_REPEAT}|{_SPREAD}") and _stem(heading) == _stem(target)


def mentions(heading: str, target: str) -> bool:
    return bool(_stem(target)) and _stem(target) <= _stem(heading)


def _stem(heading: str) -> set[str]:
    filler = re.compile(rf"\d+|#|{_REPEAT}|{_SPREAD}|{_AVERAGE}")
    return {word for word in words(heading) if not filler.fullmatch(word)}


def _has(heading: str, pattern: str) -> bool:
    return any(re.fullmatch(pattern, word) for word in words(heading))


def _is(heading: str, pattern: str) -> bool:
    return bool(re.fullmatch(pattern, " ".join(words(heading))))
