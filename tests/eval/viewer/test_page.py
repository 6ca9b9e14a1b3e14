"""The page in real headless Chromium."""

import io
import os
import shutil
from pathlib import Path
from urllib.request import urlopen

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

import envs
from agents import loading
from envs.core.agent import Explanation
from envs.core.painter import paint_board
from envs.core.painter.fog import Vision
from eval.viewer import Playback, official_replays, page, rerun
from eval.viewer.details import describe_layout
from eval.viewer.players import Occupant
from tests import ROOT

HOSTILE = ["</script><script>alert(1)</script>", "<img src=x onerror=alert(1)>{{ 7*7 }}&amp;'\"<!--"]
SAMPLES = ROOT / "tests" / "parity" / "sample"


class Tab:
    def __init__(self, tab, folder):
        self.tab, self.folder, self.problems, self.opened = tab, folder, [], 0
        tab.on("console", lambda message: self.problems.append(message.text))
        tab.on("pageerror", lambda error: self.problems.append(error))
        tab.on("dialog", lambda dialog: (self.problems.append(dialog.message), dialog.dismiss()))
        tab.on(
            "request", lambda request: request.is_navigation_request() or self.problems.append(request.url)
        )

    def open(self, html, link=""):
        self.opened += 1
        (path := self.folder / f"{self.opened}.html").write_text(html, "utf-8")
        self.tab.goto(f"{path.as_uri()}#{link}")
        self.settle()

    def settle(self):
        self.tab.wait_for_selector("body[aria-busy=false]")

    def press(self, *keys):
        for key in keys:
            self.tab.keyboard.press(key)
            self.settle()

    def scrub(self, step):
        self.tab.fill("#scrubber", str(step))
        self.settle()

    def pixel(self, scene, x, y):
        box, middle = self.tab.locator("#board").bounding_box(), 0 if scene.ground is None else 0.5
        scale = min(box["width"] / scene.width, box["height"] / scene.height)
        return (
            box["x"] + box["width"] / 2 + (x + middle - scene.width / 2) * scale,
            box["y"] + box["height"] / 2 + (y + middle - scene.height / 2) * scale,
        )

    def click(self, scene, x, y):
        self.tab.mouse.click(*self.pixel(scene, x, y))
        self.settle()

    def picture(self):
        png = self.tab.evaluate("document.getElementById('board').toDataURL()")
        with urlopen(png) as file:
            return Image.open(io.BytesIO(file.read()))

    def texts(self, selector):
        return self.tab.locator(selector).all_text_contents()

    def numbers(self, selector):
        words = " ".join(self.texts(selector)).replace(",", "").replace("\N{EN DASH}", "nan").split()
        return np.array(words, float)

    @property
    def link(self):
        return self.tab.get_attribute("#link", "href")


@pytest.fixture(scope="module")
def browser_tab():
    chromium = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    if not chromium:
        pytest.skip("these tests need chromium on PATH, or its path in CHROMIUM")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium, args=["--disable-gpu", "--disable-quic"]
        )
        yield browser.new_page(viewport={"width": 1280, "height": 720})
        browser.close()


@pytest.fixture(scope="module")
def one_tab(browser_tab, tmp_path_factory):
    return Tab(browser_tab, tmp_path_factory.mktemp("pages"))


@pytest.fixture
def tab(one_tab):
    one_tab.problems.clear()
    yield one_tab
    assert one_tab.problems == []


def played(scenario, agents=(), **settings):
    playback = Playback.start(scenario, agents, seed=3, observe=True)
    return page.of_game(playback, **settings), playback.replay()


def at_step(replay, step):
    playback = Playback.of(replay, observe=True)
    while playback.steps < step:
        playback.play([])
    return playback


def difference(tab, scene, fog=None):
    """Between the browser's board and the painter's, both made small: the 99th percentile."""
    shown = tab.picture()
    boards = (
        shown.crop(shown.getchannel("A").point(lambda a: a == 255).getbbox()),
        paint_board(scene, fog=fog),
    )
    ours, theirs = (np.asarray(b.convert("RGB").resize((24, 24), Image.Resampling.BOX), int) for b in boards)
    return np.percentile(abs(ours - theirs), 99)


def test_scrubbing_shows_the_turns_that_the_painter_draws(tab, scenario):
    html, replay = played(scenario, ["random"])
    tab.open(html)
    pictures = set()
    for step in (replay.steps, 0, replay.steps // 2):
        tab.scrub(step)
        playback = at_step(replay, step)
        scene = scenario.game.scene(playback.state, 0)
        pictures.add(tab.picture().tobytes())
        assert difference(tab, scene) < 20
        assert tab.texts("#caption") == [scene.caption]
        assert tab.texts(".status") == list(scene.players)
        assert tab.numbers(".score").tolist() == playback.scores
    assert len(pictures) == 3


def check_clicked_unit(tab, scenario, agents):
    html, replay = played(scenario, agents)
    playback = at_step(replay, replay.steps // 2)
    moment, scene = rerun(replay, playback.turn), scenario.game.scene(playback.state, 0)
    unit, why = moment.rows.info[-1], moment.explanations[-1] if moment.explanations else None
    marks = np.hstack([marks.table() for marks in scene.marks])
    tab.open(html, f"turn={playback.turn}")
    for _ in range(2):  # another unit may be on top
        if f"unit={unit.player}.{unit.slot}" not in tab.link:
            tab.click(scene, *marks[:2, (marks[2] == unit.player) & (marks[3] == unit.slot)][:, -1])
    assert tab.link.endswith(f"unit={unit.player}.{unit.slot}")

    names, action = np.array(scenario.game.actions), moment.recorded[-1]
    if action.ndim:
        assert tab.texts("#action")[0].startswith(scenario.game.controls[0])
    else:
        assert tab.texts("#action") == tab.texts(".chosen .action") == [names[action]]
    assert tab.texts("#actions li:not(.masked) .action") == names[moment.rows.mask[-1]].tolist()
    assert tab.numbers("#reward") == pytest.approx([next_reward(playback, unit)], rel=1e-3)
    assert tab.texts("#why") == ([why.text] if why and why.text else [])
    assert tab.texts("#choices button") == list(why.fields if why else ())
    if why and why.values is not None:
        np.testing.assert_allclose(
            tab.numbers(".value"), np.where(np.isfinite(why.values), why.values, np.nan), 1e-3
        )

    observation, layout = moment.rows.observation[-1].ravel(), scenario.replace(**moment.agent.options).layout
    parts = [(shape, np.array(indices)) for _, shape, indices in describe_layout(layout)["parts"]]
    listed = [value for shape, indices in parts if len(shape) < 2 for value in observation[indices]]
    np.testing.assert_allclose(tab.numbers("#numbers dd"), listed, 1e-3)
    planes = [indices.reshape(shape) for shape, indices in parts if len(shape) == 2]
    assert tab.tab.locator("#planes canvas").count() == len(planes)
    for number, indices in enumerate(planes[:2]):
        y, x = np.unravel_index(np.where(indices < 0, -np.inf, observation[indices]).argmax(), indices.shape)
        canvas = tab.tab.locator("#planes canvas").nth(number)
        cell = canvas.bounding_box()["width"] / indices.shape[1]
        canvas.hover(position={"x": (x + 0.5) * cell, "y": (y + 0.5) * cell})
        value, _, place = tab.texts(".reading")[number].partition(" at ")
        assert (float(value), place) == (pytest.approx(observation[indices[y, x]], rel=1e-3), f"{x}, {y}")
    return scene, why


def next_reward(playback, unit):
    while True:
        playback.play([])
        for rows in (playback.batch.closed, playback.batch.rows):
            if (own := (rows.id == unit.id) & (rows.player == unit.player)).any():
                return rows.reward[own][0]


def test_a_clicked_unit_shows_what_python_computed(tab, scenario):
    scene, why = check_clicked_unit(tab, scenario.replace(shaping=1.0), ["rule"] * scenario.seats)
    for name, field in list(why.fields.items() if why else ())[:1]:
        bare = tab.picture().tobytes()
        tab.press("o")
        y, x = np.unravel_index(np.where(np.isfinite(field), field, -np.inf).argmax(), field.shape)
        place = (np.array([x, y]) + 0.5) * [scene.width, scene.height] / field.shape[::-1]
        tab.tab.mouse.move(*tab.pixel(scene, *place - (scene.ground is not None) / 2))
        if np.isfinite(field[y, x]):
            value = tab.texts("#pointer")[0].rpartition(f"· {name} ")[2].split()[0].replace(",", "")
            assert float(value) == pytest.approx(field[y, x], rel=2e-3)
            assert tab.picture().tobytes() != bare


@pytest.mark.parametrize(("agent", "measure"), [("dqn", "Q-value"), ("ppo", "probability")])
def test_a_network_shows_its_values(tab, agent, measure):
    check_clicked_unit(tab, envs.scenario("halite-solo:turns=24"), [agent])
    assert f"Mask and {measure}" in tab.texts("h3")


def test_a_ship_of_a_fleet_shows_its_reasons(tab):
    assert check_clicked_unit(tab, envs.scenario("halite:turns=200"), ["rule"] * 2)[1].values is not None


def test_fog_hides_what_the_painter_hides(tab, scenario):
    html, replay = played(scenario)
    scene = scenario.game.scene(at_step(replay, replay.steps).state, 0)
    tab.open(html, "turn=99999")
    assert tab.tab.is_visible("#fog") == (scene.vision is not None)
    if scene.vision is not None:
        clear = tab.picture().tobytes()
        tab.press("f")
        assert tab.picture().tobytes() != clear
        assert difference(tab, scene, fog=0) < 20
        seen = np.hstack([Vision(scene, 0).shown(marks) for marks in scene.marks])
        units = {f"{owner:.0f}.{slot:.0f}" for owner, slot in seen[2:4].T if slot >= 0}
        reached = set()
        for _ in range(len(units) + 1):
            tab.press("n")
            reached.add(tab.link.partition("unit=")[2].partition("&")[0])
        assert reached == units


def test_hostile_names_and_reasons_stay_text(tab, monkeypatch):
    scenario = envs.scenario("halite:turns=24")
    bot = loading.load("rule", scenario)
    why = Explanation(HOSTILE[0], np.arange(7), HOSTILE[1], {HOSTILE[1]: np.eye(3)})
    monkeypatch.setattr(bot, "explain", lambda sight, rows, actions: [why] * len(rows))
    tab.open(played(scenario, [Occupant(name, bot) for name in HOSTILE])[0], "unit=1.0")
    assert tab.texts(".name") == HOSTILE
    assert tab.texts("h1") == [" vs ".join(HOSTILE)]
    assert tab.texts("#unit h2, #why, #choices") == [HOSTILE[1], *HOSTILE]
    assert tab.tab.locator("img").count() == 0


def test_keys_step_play_zoom_and_link(tab):
    html = played(envs.scenario("halite-solo:turns=100"), turn=40)[0]
    tab.open(html)
    assert tab.link == "#turn=40"
    tab.press("ArrowRight", "Shift+ArrowRight", "ArrowLeft", "ArrowLeft", "n")
    assert (tab.link, tab.texts("#caption")) == ("#turn=49&unit=0.0", ["turn 49/100"])
    whole = tab.picture().tobytes()
    tab.press("+")
    assert tab.picture().tobytes() != whole
    tab.press("0")
    assert tab.picture().tobytes() == whole
    tab.tab.wait_for_url("**#turn=49&unit=0.0")
    tab.tab.reload()
    tab.settle()
    assert tab.picture().tobytes() == whole
    tab.press("Escape", "Home", *["ArrowUp"] * 9, " ")
    tab.tab.wait_for_url("**#turn=100")
    assert (tab.texts("#play"), tab.tab.input_value("#speed")) == (["Play"], "64")
    tab.open(html, "turn=x&unit=9.y&fog=7&overlay=__proto__")
    assert tab.texts("#caption") == ["turn 1/100"]


def test_a_small_page_keeps_some_observations_and_all_near_its_turn(tab):
    scenario = envs.scenario("halite:turns=200")
    html = played(scenario, turn=150, megabytes=0.6)[0]
    assert len(html.encode()) <= 600_000
    tab.open(html, "turn=145&unit=0.0")
    assert tab.texts("#planes")
    tab.scrub(41)
    assert tab.texts("#action") and not tab.texts("#planes")
    tab.press("]")
    assert tab.texts("#planes")


@pytest.mark.parametrize("name", envs.registry.names())
def test_the_contests_own_replays_open(tab, name, watch):
    game = envs.scenario(name).game
    if game.replays is None or game.lone_unit:
        pytest.skip("it has no replays of its own")
    if not (files := sorted((SAMPLES / name).rglob(f"*{game.replays.suffix}*"))):
        if game.export is None:
            pytest.skip("the sample has none of its replays")
        files = [Path(f"game{game.export.suffix}")]
        watch(f"--env {name}:turns=24 --out {files[0]}")
    scenario, recording = official_replays.read(files[0])
    tab.open(page.of_recording(scenario, recording))
    tab.press("End", "n")
    *_, last = recording.states()
    assert tab.texts(".name") == recording.names
    assert tab.numbers(".score").tolist() == recording.scores
    assert difference(tab, game.scene(last, 0)) < 25
