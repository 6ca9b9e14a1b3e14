"""The notebook runs in a real kernel, with a shorter run, and its pages work inside another page."""

import csv
import os
import re
import shutil

import nbclient
import nbformat
import pytest
from playwright.sync_api import expect, sync_playwright

from tests import ROOT

NOTEBOOK = ROOT / "docs" / "tutorials" / "first-agent.ipynb"


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """The folder that it ran in, and all that its cells showed."""
    notebook, folder = nbformat.read(NOTEBOOK, as_version=4), tmp_path_factory.mktemp("notebook")
    (cell,) = [cell for cell in notebook.cells if "STEPS, MAPS = " in cell.source]
    cell.source = re.sub("STEPS, MAPS = .*", "STEPS, MAPS = 10_000, 2", cell.source)
    environment = os.environ | {"PYTHONPATH": str(ROOT), "IPYTHONDIR": str(folder / "ipython")}
    nbclient.NotebookClient(notebook, timeout=600).execute(cwd=folder, env=environment)
    return folder, [output for cell in notebook.cells for output in cell.get("outputs", ())]


def shown(outputs, kind):
    return [output.data[kind] for output in outputs if kind in output.get("data", ())]


def test_the_notebook_is_stored_without_outputs_and_its_links_lead_to_pages():
    cells = nbformat.read(NOTEBOOK, as_version=4).cells
    links = [link for cell in cells for link in re.findall(r"\]\(([\w./-]+\.md)\)", cell.source)]
    assert links and all((NOTEBOOK.parent / link).is_file() for link in links)
    assert not any(cell.get("outputs") for cell in cells)


def test_the_notebook_shows_a_map_a_curve_and_the_score_of_its_report(finished):
    folder, outputs = finished
    assert len(shown(outputs, "image/png")) == 2
    assert not [text for output in outputs if "Warning:" in (text := str(output))]
    (results,) = folder.glob("runs/*/report/results.csv")
    first = next(csv.DictReader(results.read_text().splitlines()))
    assert (first["agent"], first["seed"]) == ("mine", "1")
    assert outputs[-1].text == f"Score: {first['score']}\n"


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_the_report_and_the_game_work_inline(finished):
    frames = [html for html in shown(finished[1], "text/html") if html.startswith("<iframe")]
    (path := finished[0] / "notebook.html").write_text("<meta charset=utf-8>" + "".join(frames), "utf-8")
    with sync_playwright() as playwright:
        page, errors = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(path.as_uri())
        report, game = page.frames[1:]
        expect(report.locator("body")).to_contain_text("mine")
        game.locator("#play").click()
        game.wait_for_url(re.compile("#turn=[1-9]"))
        assert not errors
