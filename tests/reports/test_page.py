from pathlib import Path

import pandas as pd

from labrun.reports.page import RunInfo, render
from labrun.result import Result, Section


def test_the_report_is_whole_in_a_browser_and_fetches_nothing(searched, page):
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(Path(searched.report).as_uri())
    assert page.eval_on_selector_all("img", "all => all.map(i => i.naturalWidth > 0)") == [True] * 7
    text = page.inner_text("body")
    assert f"{searched.metrics['test/r2']:.4f}" in text and "labrun train task=sl" in text
    assert len([url for url in requested if not url.startswith("data:")]) == 1
    page.set_viewport_size({"width": 380, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


def test_users_text_stays_text():
    text = "<script>alert(1)</script>"
    section = Section(text, text, {text: text}, tables={text: pd.DataFrame({text: [text]})})
    html = render(
        Result(text, sections=[section], notes=[text]), {}, RunInfo(text, text, {text: text})
    )
    assert "<script>" not in html and "&lt;script&gt;" in html
