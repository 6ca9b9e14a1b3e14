"""Reports and leaderboards in real headless Chromium."""

import csv
import json
import shlex

import pytest

from eval import arena, compare, figures, report
from tests.envs import toy

PHONE, DESKTOP = {"width": 390, "height": 844}, {"width": 1280, "height": 720}
JAPANESE = [f"{name}の強化学習エージェント" for name in ("東京", "大阪", "京都", "札幌")]
OVERFLOWING = "boxes => boxes.filter((box) => box.scrollWidth > box.clientWidth).length"
TEXT_BOXES = "texts => texts.map((text) => text.getBoundingClientRect().toJSON())"


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_page()


def show(tab, path, size=DESKTOP):
    tab.set_viewport_size(size)
    tab.goto(path.as_uri())


def section(tab, title):
    return tab.locator("section", has=tab.get_by_role("heading", name=title, exact=True))


@pytest.fixture(scope="module")
def league(tmp_path_factory):
    folder, entrants = tmp_path_factory.mktemp("league"), ("rule", "random", "other=random")
    with toy.registered():
        arena.main(arena.ArenaConfig(env="toy:players=4", agents=entrants, seeds="1-2", out=folder))
    return folder


@pytest.fixture(scope="module")
def comparison(tmp_path_factory):
    folder, crash = tmp_path_factory.mktemp("comparison"), "exec:exit 3"
    agents = "mine=random", f"broken={crash}"
    compare.main(compare.CompareConfig("halite:turns=6", agents, (f"rival={crash}",), "1", folder, threads=1))
    return folder


def test_a_leaderboard_counts_games_as_games_and_seats_as_seats(tab, league):
    show(tab, league / "leaderboard.html")
    records = section(tab, "Ratings and records")
    row = records.locator("tr", has=tab.get_by_role("rowheader", name="rule"))
    shown = dict(
        zip(records.locator("thead th").all_inner_texts(), row.locator("> *").all_inner_texts(), strict=True)
    )
    seats = list(csv.DictReader((league / "results.csv").read_text().splitlines()))
    wins = sum(seat["won"] == "1" for seat in seats if seat["agent"] == "rule")
    assert wins and (shown["Games"], shown["Seats"], shown["Won"]) == ("24", "32", f"{wins / 24:.1%}")
    assert "pairs of seats" in section(tab, "Head to head").inner_text()


def test_a_halite_report_calls_faulty_bots_and_opponents_by_their_labels(tab, comparison):
    show(tab, comparison / report.PAGE)
    faults = section(tab, "Faults").locator("tbody th").all_inner_texts()
    assert sorted(fault.split()[0] for fault in faults) == ["broken"] * 2 + ["rival"] * 4
    assert "against rival," in tab.inner_text("header") and "exec:" not in section(tab, "Scores").inner_text()
    command = json.loads((comparison / report.SUMMARY).read_text())["command"]
    assert shlex.split(command)[-1] == "rival=exec:exit 3"


def test_a_halite_report_links_the_seat_that_it_is_about(tab, comparison):
    show(tab, comparison / report.PAGE)
    cell = section(tab, "Games").locator("td").first
    seat = int(cell.inner_text().split()[-1])
    cell.locator("a").click()
    tab.wait_for_selector("body[aria-busy=false]")
    assert f"seat={seat}" in tab.url
    names = tab.locator("#players .name").all_inner_texts()
    assert "mine" in names[seat] and "rival" in names[1 - seat]


def test_on_a_phone_halite_tables_fit_with_their_headings_and_figures_say_that_they_scroll(
    tab, league, comparison
):
    for page in league / "leaderboard.html", comparison / report.PAGE:
        show(tab, page, PHONE)
        assert tab.locator("html, .scrolls:has(table)").evaluate_all(OVERFLOWING) == 0
        assert tab.locator("td:not(:empty):not([data-heading])").count() == 0
        heading = tab.locator("td").first.evaluate("cell => getComputedStyle(cell, '::before').content")
        assert heading in ('"Rank"', '"Mean score"')
    for size, scrolling in (PHONE, 2), (DESKTOP, 0):
        tab.set_viewport_size(size)
        assert tab.locator(".scrolls").evaluate_all(OVERFLOWING) == scrolling
        assert tab.get_by_text("Scroll sideways").locator("visible=true").count() == scrolling


@pytest.mark.parametrize("names", [JAPANESE, ["W" * 14 + end for end in "1234"], ["名" * 90, "M" * 90]])
def test_wide_names_stay_inside_a_figure_and_clear_of_each_other(tab, made_up, tmp_path, names):
    result, curve = made_up({name: range(20) for name in names}), figures.Curve([0, 1], [2, 3])
    curves = figures.learning_curves({name: {name: curve} for name in names})
    for figure in figures.distributions(result), figures.moving_average(result), curves:
        (path := tmp_path / "figure.svg").write_bytes(figures.svg(figure))
        show(tab, path)
        (whole,), boxes = (tab.locator(tag).evaluate_all(TEXT_BOXES) for tag in ("svg", "text"))
        for at, box in enumerate(boxes):
            assert 0 <= box["left"] < box["right"] <= whole["right"]
            beside = [other for other in boxes[:at] if abs(other["top"] - box["top"]) < 5]
            assert all(other["right"] <= box["left"] or box["right"] <= other["left"] for other in beside)
