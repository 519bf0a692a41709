import os
import re

import psutil
import pytest
from playwright.sync_api import expect

from tests.support import free_port


@pytest.fixture
def ui(project, grid):
    port = free_port()
    server = project.start("ui", "--port", str(port), "--no-browser")
    try:
        assert f"http://127.0.0.1:{port}" in server.stdout.readline()
        family = psutil.Process(server.pid).children(recursive=True)
        assert {
            c.laddr.ip for p in family for c in p.net_connections() if c.status == "LISTEN"
        } == {"127.0.0.1"}
        yield f"http://127.0.0.1:{port}"
    finally:
        server.terminate()
        server.communicate(timeout=30)
    assert not psutil.wait_procs(family, timeout=15)[1]


def test_a_sweep_can_be_browsed_and_compared(project, grid, ui, page):
    def screenshot(name):
        if folder := os.environ.get("LABRUN_SCREENSHOTS"):
            page.screenshot(path=f"{folder}/{name}.png")

    expect.set_options(timeout=25_000)
    page.route(re.compile(r"^https?://(?!127\.0\.0\.1)"), lambda route: route.abort())
    experiment = f"{ui}/#/experiments/{project.client.get_run(grid.run_id).info.experiment_id}"
    jobs = grid.tables["results"]
    page.goto(f"{experiment}/runs?workflowType=machine_learning")
    expect(page.get_by_role("link", name=grid.name)).to_be_visible()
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
