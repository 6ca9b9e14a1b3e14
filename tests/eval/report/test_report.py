import csv
import json
from html.parser import HTMLParser

import numpy as np
import pytest

from eval import figures, report
from eval.report import Section

pytestmark = pytest.mark.filterwarnings("error")


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def rows(folder):
    with (folder / report.RESULTS).open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def test_results_have_a_row_for_each_run_seed_and_seat(made_up, tmp_path):
    report.write(made_up({"a": [[[5, 0]]], "g": [[[0, 6]], [[7, 8]]]}, first_seed=9), tmp_path)
    assert (tmp_path / report.RESULTS).read_text().split() == [
        "agent,seed,seat,score,rank,won",
        "a,9,0,5,1,1",
        "a,9,1,0,2,0",
        "g=run-0,9,0,0,2,0",
        "g=run-0,9,1,6,1,1",
        "g=run-1,9,0,7,1,1",
        "g=run-1,9,1,8,1,1",
    ]


def test_names_stay_text_in_spreadsheets_and_on_the_page(made_up, tmp_path):
    names = ["=1+1", " @x", "+a", "-a", 'a,"b"', "<script>x</script>{{ 7 }}"]
    page = Page(report.write(made_up({name: [-1] for name in names}), tmp_path))
    assert [row[0] for row in rows(tmp_path)[1:]] == [f"'{name}" for name in names[:4]] + names[4:]
    assert rows(tmp_path)[1][3] == "-1"
    assert "script" not in page.tags and names[-1] in page.text


def test_the_page_holds_its_figures_and_what_reproduces_it(made_up, tmp_path):
    result = made_up({"a": range(40), "flat": [0] * 40})
    page = Page(report.write(result, tmp_path))
    assert page.tags.count("img") == 3
    assert all(link.startswith("data:") for link in page.links)
    for fact in result.command, f"numpy {np.__version__}", "turns 300", "39/1/0":
        assert fact in page.text


def test_one_comparison_always_gives_the_same_page(made_up, tmp_path):
    pages = [report.write(made_up({"a": [1, 5], "b": [2, 2]}), tmp_path / name) for name in "12"]
    assert pages[0].read_bytes() == pages[1].read_bytes()


def test_extra_sections_join_the_page(made_up, tmp_path):
    figure = figures.learning_curves({"DQN": {"a": figures.Curve([0, 1], [2, 3])}})
    sections = [Section("<i>Paper</i>", "Words.", [["Bot", "Score"], ["ga", "7,356"]], figure)]
    page = Page(report.write(made_up({"a": [1]}), tmp_path, sections, title="Mine", command="again"))
    assert all(text in page.text for text in ("<i>Paper</i>", "Words.", "7,356", "Mine", "again"))
    assert page.tags.count("img") == 3
    assert json.loads((tmp_path / report.SUMMARY).read_text())["command"] == "again"


def test_the_page_stays_small_at_100000_seeds(made_up, tmp_path):
    scores = np.random.default_rng(0).integers(9000, size=(2, 100_000))
    page = report.write(made_up({"a": scores[0], "b": scores[1]}), tmp_path)
    assert page.stat().st_size < 1_000_000
    assert "Of the 100,000 sorted maps, 1,000 are shown" in Page(page).text


@pytest.mark.parametrize("part", ["eval.figures.distributions", "eval.figures.svg", None])
def test_a_picture_that_fails_is_left_out_of_the_report(made_up, tmp_path, monkeypatch, capsys, part):
    monkeypatch.setattr(part or "eval.report.highlights.write", lambda *_: 1 / 0)
    page = Page(report.write(made_up({"mine": [1234, 1234]}), tmp_path, games=part is None))
    assert "1,234" in page.text and len(rows(tmp_path)) == 3
    assert ("img" in page.tags) == (part is None)
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("warning: the report lacks") and "ZeroDivisionError" in line
