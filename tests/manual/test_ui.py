import os
import re
import socket

import psutil
import pytest
from playwright.sync_api import expect

import labrun
from tests.support import SMALL


@pytest.fixture
def grid(project):
    """The newest run, whose experiment the UI opens."""
    return labrun.sweep(
        SMALL[0], "dataset.n_rows=60,90", "model.n_estimators=2,4", "tracking.experiment=ui"
    )


@pytest.fixture
def ui(project, grid):
    taken = socket.create_server(("127.0.0.1", 0))
    server = project.start("ui", "--port", str(taken.getsockname()[1]), "--no-browser")
    try:
        message = server.stdout.readline()
        assert f"Port {taken.getsockname()[1]} is taken" in message
        family = psutil.Process(server.pid).children(recursive=True)
        assert {
            c.laddr.ip for p in family for c in p.net_connections() if c.status == "LISTEN"
        } == {"127.0.0.1"}
        yield re.search(r"http://127\.0\.0\.1:\S+", message)[0]
    finally:
        taken.close()
        server.terminate()
        noise = server.communicate(timeout=30)
    assert noise == ("", "")
    assert not psutil.wait_procs(family, timeout=15)[1]


def test_a_sweep_can_be_browsed_and_compared(project, grid, ui, page):
    def screenshot(name):
        if folder := os.environ.get("LABRUN_SCREENSHOTS"):
            page.screenshot(path=f"{folder}/{name}.png")

    expect.set_options(timeout=25_000)
    page.route(re.compile(r"^https?://(?!127\.0\.0\.1)"), lambda route: route.abort())
    experiment = ui.partition("/runs?")[0]
    jobs = grid.tables["results"]
    page.set_viewport_size({"width": 2400, "height": 900})
    page.goto(ui)
    expect(page.get_by_role("link", name=grid.name)).to_be_visible()
    for column in ("test/mae", "dataset.n_rows", "model.n_estimators"):
        expect(page.get_by_role("columnheader", name=column).first).to_be_in_viewport()
    name = page.get_by_role("link", name=grid.name)
    assert name.evaluate(
        "e => e.getBoundingClientRect().right <= e.closest('.ag-cell').getBoundingClientRect().right && e.scrollWidth <= e.clientWidth"
    )
    expect(page.get_by_role("link", name=jobs.job[0], exact=True)).to_have_count(0)
    page.get_by_role("row").filter(has_text=grid.name).get_by_role("button").first.click()
    for name in jobs.job[:2]:
        page.get_by_role("row").filter(
            has=page.get_by_role("link", name=name, exact=True)
        ).get_by_role("checkbox").first.check()
    screenshot("runs")
    page.get_by_role("button", name="Compare", exact=True).click()
    expect(page.get_by_text("Comparing 2 Runs")).to_be_visible()
    for name in jobs.job[:2]:
        expect(page.get_by_role("cell", name=name, exact=True)).to_be_attached()
    expect(page.get_by_role("link", name="test/mae")).to_be_attached()
    screenshot("comparison")

    page.goto(f"{experiment}/runs/{jobs.run_id[0]}/artifacts/shap/beeswarm.png")
    expect(page.locator("img[src^='blob:']").first).to_have_js_property("naturalWidth", 1300)
    screenshot("figure")
    page.get_by_text("report.html").first.click()
    expect(
        page.frame_locator("iframe").get_by_role("heading", name="Feature importance")
    ).to_be_visible()
    screenshot("report")


def test_a_folder_without_runs_says_so(fresh_project):
    done = fresh_project.command("ui")
    assert done.returncode == 1 and "There are no runs" in done.stderr
