"""Working the page with a mouse, a keyboard and fingers, in real headless Chromium."""

import numpy as np
import pytest

import envs
from tests.eval.viewer.tabs import marks_of, played, scene_at


@pytest.fixture(scope="module")
def fleets():
    """A page that has reasons for only some turns, and its replay."""
    return played(envs.scenario("halite:turns=200"), turn=100, megabytes=0.9)


@pytest.fixture(scope="module")
def colonies():
    return played(envs.scenario("ants:turns=24,players=4"))


def middle(tab, selector, right=0):
    box = tab.tab.locator(selector).bounding_box()
    return np.array([box["x"] + box["width"] / 2 + right, box["y"] + box["height"] / 2])


def centre(tab):
    return np.array(tab.address["at"].split(","), float)


def test_keys_step_play_zoom_and_link(tab):
    html = played(envs.scenario("halite-solo:turns=100"), turn=40)[0]
    tab.open(html)
    assert tab.link == "#turn=40"
    tab.press("ArrowRight", "Shift+ArrowRight", "ArrowLeft", "ArrowLeft", "n")
    assert (tab.link, tab.texts("#caption")) == ("#turn=49&id=0.0", ["turn 49/100"])
    whole = tab.picture().tobytes()
    tab.press("+")
    assert tab.picture().tobytes() != whole
    tab.press("0")
    assert tab.picture().tobytes() == whole
    tab.reload()
    assert tab.picture().tobytes() == whole
    tab.press("Escape", "Home", *["ArrowUp"] * 9, " ")
    tab.wait_for_turn(100)
    assert (tab.texts("#play"), tab.tab.input_value("#speed")) == (["Play"], "64")
    tab.open(html, "turn=x&unit=9.y&id=0.7&fog=7&overlay=__proto__&seat=-1&zoom=x&at=1,NaN&part=3")
    assert tab.link == "#turn=1&overlay=__proto__"


def test_the_address_follows_zoom_and_pan(tab, fleets):
    tab.open(fleets[0], "zoom=4&at=16,16")
    first = tab.picture().tobytes()
    tab.press("d", "w")
    assert np.sign(centre(tab) - 16).tolist() == [1, -1]
    tab.press("a", "s")
    assert tab.picture().tobytes() == first
    tab.tab.mouse.move(*middle(tab, "#board"))
    tab.tab.mouse.down()
    tab.tab.mouse.move(*middle(tab, "#board") + 100)
    tab.tab.mouse.up()
    tab.press("+")
    link = tab.link
    tab.reload()
    assert tab.link == link and tab.address["zoom"] == "6" and (centre(tab) < 16).all()


def test_play_moves_the_address_on_and_disturbs_no_click_or_typing(tab, fleets):
    tab.open(fleets[0], "turn=1&id=0.0")
    tab.press(" ")
    tab.tab.mouse.move(*middle(tab, "#choices button:first-child"))
    tab.tab.mouse.down()
    tab.wait_for_turn(int(tab.address["turn"]) + 3)
    tab.tab.mouse.up()
    tab.tab.wait_for_url("**overlay=danger")
    assert (tab.text("#play"), tab.focus) == ("Pause", "danger")
    tab.tab.mouse.click(*middle(tab, "#turn", -25))
    for digit in "17":
        tab.wait_for_turn(int(tab.address["turn"]) + 2)
        tab.tab.keyboard.press(digit)
    tab.press("Enter")
    assert (tab.address["turn"], tab.text("#play"), tab.focus) == ("17", "Play", "turn")


def test_a_control_keeps_the_focus_and_only_the_keys_that_it_needs(tab, colonies):
    tab.open(colonies[0], "id=0.0")
    tab.tab.focus("#forward")
    tab.press(" ", "Enter")
    assert (tab.address["turn"], tab.text("#play")) == ("2", "Play")
    tab.tab.focus("#fog")
    tab.press("ArrowDown", "ArrowDown", "ArrowRight")
    assert (tab.address["fog"], tab.address["turn"], tab.focus) == ("1", "3", "fog")
    tab.tab.focus("#choices button")
    tab.press(" ", "ArrowRight")
    assert (tab.address["overlay"], tab.focus) == ("steps home", "steps home")
    tab.press("o", "o", "Shift+O")
    assert tab.address["overlay"] == "steps to an enemy hill"
    tab.tab.focus("#turn")
    tab.press("1", "0", "Enter", "ArrowRight", "Shift+F")
    assert (tab.tab.input_value("#turn"), tab.address["fog"], tab.focus) == ("11", "0", "turn")
    tab.press("5", "Escape")
    assert (tab.tab.input_value("#turn"), tab.address["id"]) == ("11", "0.0")
    tab.press("7", "Tab")
    assert (tab.address["turn"], tab.focus) == ("7", "speed")
    tab.tab.focus("#no-unit")
    tab.press("Enter")
    assert "id" not in tab.address and tab.focus == "board"


def test_n_goes_both_ways_and_brings_the_unit_onto_the_screen(tab, fleets):
    tab.open(fleets[0], "turn=100&zoom=12&at=2,2")
    visited = []
    for key in "n", "n", "n", "Shift+N", "Shift+N", "Shift+N":
        tab.press(key)
        visited.append(tab.address["id"])
        place = np.array(tab.text("#decision p").rpartition("at ")[2].split(","), float) + 0.5
        assert abs(centre(tab) - place).max() < 32 / 12 / 2
    assert visited[:2] == visited[4:2:-1] and len(set(visited)) == 4 and visited[-1].startswith("1.")


def test_keys_read_a_cell_of_the_board_and_of_a_plane(tab, fleets):
    html, replay = fleets
    scene = scene_at(replay, 100)
    tab.open(html, "turn=100")
    tab.press("Shift+J", "k", "l", "i", "i")
    assert tab.text("#pointer").startswith(f"7, 15 · halite {scene.ground[15, 7]}")
    x, y, owner = min(marks_of(scene, "ship"), key=lambda ship: abs(ship[:2] - (7, 15)).sum())[:3].astype(int)
    tab.press(*"jl"[int(x > 7)] * abs(x - 7), *"ik"[int(y > 15)] * abs(y - 15), "Enter")
    assert tab.text("#owner") == f"rule (seat {owner})" and tab.text("#decision p").endswith(f"at {x}, {y}")
    tab.tab.focus("#planes canvas")
    tab.press("ArrowRight", "ArrowUp")
    assert tab.text(".reading").endswith(" at 5, 3") and tab.address["turn"] == "100"


def test_a_tap_reads_a_cell_and_keeps_the_overlay(phone, fleets):
    html, replay = fleets
    scene = scene_at(replay, 100)
    ships = marks_of(scene, "ship")[:, :2]
    phone.open(html, "turn=100&overlay=halite+nearby")
    phone.tab.touchscreen.tap(*phone.pixel(scene, *ships[0]))
    phone.settle()
    unit = phone.address["id"]
    x, y = max(np.ndindex(32, 32), key=lambda cell: abs(ships - cell).sum(axis=1).min())
    phone.tab.touchscreen.tap(*phone.pixel(scene, x, y))
    phone.settle()
    assert phone.text("#pointer").startswith(f"{x}, {y} · halite {scene.ground[y, x]} · halite nearby ")
    assert phone.address["id"] == unit
    phone.tab.locator("#planes canvas").first.tap()
    assert phone.text(".reading").endswith(" at 4, 4")


def test_fingers_pinch_pan_and_scroll_and_only_a_sideways_one_changes_the_turn(phone, fleets):
    phone.open(fleets[0], "turn=100")
    at = middle(phone, "#board")
    phone.touch((at - 30, at - 90), (at + 30, at + 90))
    assert float(phone.address["zoom"]) == pytest.approx(3, rel=0.05) and "id" not in phone.address
    before = centre(phone)
    phone.touch((at, at + 60))
    assert (centre(phone) < before - 1).all()
    for selector in "#graph", "#track":
        phone.tab.locator(selector).scroll_into_view_if_needed()
        phone.tab.evaluate("scrollBy(0, 50)")
        at, top = middle(phone, selector, 100), phone.tab.evaluate("scrollY")
        phone.touch((at, np.add(at, (3, 60))))
        assert phone.address["turn"] == "100" and phone.tab.evaluate("scrollY") < top, selector
    for selector, right in ("#graph", 120), ("#track", -120):
        phone.tab.locator(selector).scroll_into_view_if_needed()
        phone.touch((middle(phone, selector), middle(phone, selector, right)))
        assert int(phone.address["turn"]) == pytest.approx(100 + 0.57 * right, abs=5)


def test_a_phone_shows_the_scores_the_board_and_large_controls_at_once(phone, colonies):
    phone.open(colonies[0], "turn=99999&id=0.0&seat=3")
    assert phone.text("#caption").endswith("turn limit reached")
    assert phone.tab.evaluate("document.documentElement.scrollWidth") == 390
    for part in phone.tab.locator(".score, #caption, #board, main button, main select, #turn, #link").all():
        x, y, width, height = part.bounding_box().values()
        assert min(x, y) >= 0 and x + width <= 390 and y + height <= 844
    for control in phone.tab.locator("button:visible, select, input, #link").all():
        assert min(control.bounding_box()[side] for side in ("width", "height")) >= 44
