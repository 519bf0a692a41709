from pathlib import Path

import pandas as pd
import pytest

from labrun.figures.sweeps import metric_against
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


@pytest.mark.parametrize(("media", "width"), [("print", 700), ("screen", 360)])
def test_every_cell_can_be_read_on_paper_and_on_a_phone(page, media, width):
    wide = pd.DataFrame({f"a_long_heading_{n}": [-1.23456e-05, 98765.4] for n in range(14)})
    tables = {str(n): wide.iloc[:, :n].assign(name="x" * 60) for n in (2, 6, 14)}
    result = Result("Wide", sections=[Section("Tables", "Set `seed`.", tables=tables)])
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(media=media)
    page.set_content(render(result, {}, RunInfo("", "", {"run id": "ab" * 16}, {"a.b": None})))
    cut_off = page.eval_on_selector_all(
        "td", "cells => cells.filter(c => c.getBoundingClientRect().right > innerWidth || c.scrollWidth > c.clientWidth).length"
    )  # fmt: skip
    assert cut_off == 0
    text = page.inner_text("body")
    assert "`" not in text and "null" in text and "ab" * 7 not in text


def test_no_label_is_clipped_and_no_interval_is_impossible():
    scores = pd.Series(
        {
            (model, seed): 0.99 - 0.3 * (seed == 1)
            for model in ("a" * 38, "b" * 38)
            for seed in range(5)
        }
    )
    figure = metric_against(scores, "model", "cv/r2", "").figure()
    (axes,) = figure.axes
    box = axes.get_tightbbox()
    assert box.x0 >= 0 and box.y0 >= 0 and box.x1 <= figure.bbox.x1
    assert max(segment[1][1] for segment in axes.collections[0].get_segments()) == 1
