"""The self-contained report page."""

import base64
import functools
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import jinja2
from markupsafe import Markup, escape

from labrun.result import Result


@dataclass(frozen=True)
class RunInfo:
    """What the page says about the run itself."""

    name: str
    command: str
    facts: Mapping[str, str] = field(default_factory=dict)
    params: Mapping[str, Any] = field(default_factory=dict)


def render(result: Result, pictures: Mapping[str, bytes], run: RunInfo) -> str:
    """Return the page. `pictures` holds each chart's PNG under the chart's path."""
    encoded = {path: base64.b64encode(png).decode() for path, png in pictures.items()}
    return _template().render(result=result, pictures=encoded, run=run)


def cell_text(value: Any) -> str:
    """Show a value in a table: a float to six significant digits, a gap as nothing."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    return f"{value:.6g}" if isinstance(value, float) else str(value)


def _with_code(text: str) -> Markup:
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text)))


def _with_short_hash(text: str) -> str:
    """Show the start of an id or checksum, which is all that labrun's commands need."""
    if re.fullmatch(r"[0-9a-f]{32,64}", text):
        return Markup('<span title="{}">{}</span>').format(text, text[:12])
    return text


@functools.cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("labrun.reports", "."),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"cell": cell_text, "prose": _with_code, "short": _with_short_hash}
    return environment.get_template("page.html")
