"""What the page shows, in real headless Chromium."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import envs
from agents import loading
from envs.core.agent import Explanation
from envs.core.painter import paint_board
from envs.core.painter.fog import Vision
from eval.viewer import Playback, official_replays, page, rerun
from eval.viewer.details import describe_layout
from eval.viewer.players import Occupant
from tests import ROOT
from tests.eval.viewer.tabs import at_step, marks_of, played, scene_at

HOSTILE = ["</script><script>alert(1)</script>", "<img src=x onerror=alert(1)>{{ 7*7 }}&amp;'\"<!--"]
SAMPLES = ROOT / "tests" / "parity" / "sample"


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
        if tab.address.get("id") != f"{unit.player}.{unit.id}":
            tab.click(scene, *marks[:2, (marks[2] == unit.player) & (marks[3] == unit.slot)][:, -1])
    assert tab.address["id"] == f"{unit.player}.{unit.id}"

    names, action = np.array(scenario.game.actions), moment.recorded[-1]
    if action.ndim:
        assert tab.texts("#action")[0].startswith(scenario.game.controls[0])
    else:
        assert tab.texts("#action") == tab.texts(".chosen .action") == [names[action]]
    assert tab.texts("#actions li:not(.masked) .action") == names[moment.rows.mask[-1]].tolist()
    assert tab.numbers("#reward") == pytest.approx([next_reward(playback, unit)], rel=1e-3)
    assert tab.texts("#why") == ([why.text] if why and why.text else [])
    assert set(tab.texts("#choices button")) >= set(why.fields if why else ())
    for action, note in why.notes.items() if why else ():
        assert any(names[action] in line and line.endswith(f": {note}") for line in tab.texts(".note"))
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
        tab.tab.get_by_role("button", name=name, exact=True).click()
        tab.settle()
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
        state, places = at_step(replay, replay.steps).state, seen[2:4, seen[3] >= 0].T.astype(int)
        units = {f"{owner}.{scenario.engine.unit_id(state, 0, owner, slot)}" for owner, slot in places}
        reached = set()
        for _ in range(len(units) + 1):
            tab.press("n")
            reached.add(tab.address["id"])
        assert reached == units


def test_hostile_names_and_reasons_stay_text(tab, monkeypatch):
    scenario = envs.scenario("halite:turns=24")
    bot = loading.load("rule", scenario)
    why = Explanation(HOSTILE[0], np.arange(7), HOSTILE[1], {HOSTILE[1]: np.eye(3)}, notes={0: HOSTILE[1]})
    monkeypatch.setattr(bot, "explain", lambda sight, rows, actions: [why] * len(rows))
    tab.open(played(scenario, [Occupant(name, bot) for name in HOSTILE])[0], "unit=1.0&seat=1")
    assert tab.texts(".name") == HOSTILE
    assert tab.texts("h1") == [" vs ".join(HOSTILE)]
    assert tab.texts("#owner, #choices, #why") == [f"{HOSTILE[1]} (seat 1)", *HOSTILE[::-1]]
    assert tab.texts(".note") == [f"north: {HOSTILE[1]}"]
    assert tab.tab.locator("img").count() == 0


def test_a_small_page_keeps_some_observations_and_all_near_its_turn(tab):
    scenario = envs.scenario("halite:turns=200")
    html = played(scenario, turn=150, megabytes=0.6)[0]
    assert len(html.encode()) <= 600_000
    tab.open(html, "turn=145&unit=0.0")
    assert tab.tab.is_visible("#planes")
    tab.scrub(41)
    assert tab.texts("#action") and not tab.tab.is_visible("#planes")
    tab.press("]")
    assert tab.tab.is_visible("#planes")


@pytest.mark.parametrize("overlay", ["", "&overlay=steps"])
def test_where_players_move_in_turn_a_small_page_leads_to_each_ones_own_reasons(tab, overlay):
    tab.open(played(envs.scenario("vindinium:turns=40"), megabytes=0.17)[0], f"turn=80&id=2.2{overlay}")
    assert tab.tab.is_visible("#stride")
    for button, key in ("#earlier", "["), ("#later", "]"):
        target = tab.text(button).removeprefix("Go to turn ")
        tab.tab.click(button)
        tab.settle()
        assert tab.address["turn"] == target and int(target) % 4 == 2
        tab.press(key)
        assert int(tab.address["turn"]) % 4 == 2
        assert tab.texts("#why") and len(tab.texts(".scale")) == bool(overlay)


def reused_slot(scenario, states):
    """Find a slot that two units hold: the owner, the slot, and for each unit its id and a turn."""
    firsts = {}
    for state in states:
        marks = np.hstack([marks.table() for marks in scenario.game.scene(state, 0).marks])
        for place in map(tuple, marks[2:4, marks[3] >= 0].T.astype(int).tolist()):
            unit = scenario.engine.unit_id(state, 0, *place), scenario.engine.turns(state, 0)
            if firsts.setdefault(place, unit)[0] != unit[0]:
                return *place, firsts[place], unit


@pytest.mark.parametrize(
    ("spec", "agent"),
    [
        ("halite:turns=60", "random"),
        ("snake:turns=60", "random"),
        ("ants:turns=150,rows=32,cols=32", "greedy"),
    ],
)
def test_the_selection_and_the_address_keep_to_a_unit_whose_slot_is_reused(tab, spec, agent, watch):
    scenario = envs.scenario(spec)
    if export := scenario.game.export:  # a contest's replay has no rows to take ids from
        watch(f"--env {spec} --agents {agent} --seed 3 --out game{export.suffix}")
        scenario, recording = official_replays.read(Path(f"game{export.suffix}"))
        html, states = page.of_recording(scenario, recording), recording.states()
    else:
        html, replay = played(scenario, [agent])
        states = Playback.of(replay).states()
    owner, slot, (first, born), (second, later) = reused_slot(scenario, states)
    tab.open(html, f"turn={born}&unit={owner}.{slot}")
    assert tab.text("#decision p").startswith(f"Unit {first}: ")
    tab.scrub(later)
    for _ in range(2):
        assert tab.text("#decision p").startswith(f"Unit {first} was last on the board in turn")
        tab.reload()
    tab.open(html, f"turn={later}&unit={owner}.{slot}")
    assert tab.address["id"] == f"{owner}.{second}"


def test_a_click_on_a_fragment_describes_that_fragment(tab):
    html, replay = played(
        envs.scenario("agario:turns=300,food_mass=4,width=500,height=500"), ["rule:split_above=120"] * 4
    )
    for step, state in enumerate(Playback.of(replay).states()):  # noqa: B007
        owners = (fragments := marks_of(scene := replay.scenario.game.scene(state, 0), "fragment"))[:, 2]
        own = fragments[owners == np.bincount(owners.astype(int)).argmax()]
        if len(own) > 1 and np.hypot(*own[0, :2] - own[1, :2]) > 2 * own[0, 4]:
            break
    tab.open(html)
    for x, y, *_, mass in own:
        tab.scrub(step)
        tab.click(scene, x, y)
        described = f"fragment (one of {len(own)}), mass {mass:.0f}, at {x:.1f}, {y:.1f}".replace(".0", "")
        assert tab.text("#decision p").endswith(described)
        tab.press("ArrowRight", "ArrowLeft")
        tab.reload()
        assert tab.text("#decision p").endswith(described)


def test_the_pointer_reads_all_that_is_in_a_cell_now(tab):
    html, replay = played(envs.scenario("halite:turns=200"))
    scene = scene_at(replay, 150)
    x, y = marks_of(scene, "inspired")[0, :2].astype(int)
    *_, owner, _, _, cargo = next(ship for ship in marks_of(scene, "ship") if tuple(ship[:2]) == (x, y))
    tab.open(html, "turn=150")
    tab.tab.mouse.move(*tab.pixel(scene, x, y))
    ship = f"ship of seat {owner:.0f}, cargo {cargo:,.0f}"
    assert tab.text("#pointer") == f"{x}, {y} · halite {scene.ground[y, x]:,} · {ship} · inspired"
    tab.press("Home")
    assert tab.text("#pointer") == f"{x}, {y} · halite {scene_at(replay, 0).ground[y, x]:,}"


def test_fog_hides_the_water_that_a_player_has_never_seen(tab):
    html, replay = played(envs.scenario("ants:turns=60"))
    seen, scenes = False, [replay.scenario.game.scene(state, 0) for state in Playback.of(replay).states()]
    for scene in scenes:
        seen |= (visible := Vision(scene, 1).cells)
    water = scene.ground == 1
    tab.open(html, "turn=99999&fog=1")
    board = np.array(paint_board(scene, fog=1).resize(water.shape[::-1], Image.Resampling.NEAREST))
    assert not board[water & ~seen].any() and board[water & seen].any(axis=1).all()
    assert difference(tab, scene, fog=1) < 20
    for cells, key, text in (
        (~seen, "End", "unexplored"),
        (seen & ~visible, "End", "water"),
        (seen & ~Vision(scenes[0], 1).cells, "Home", "unexplored"),
    ):
        y, x = np.argwhere(water & cells)[0]
        tab.press(key)
        tab.tab.mouse.move(*tab.pixel(scene, x, y))
        assert tab.text("#pointer") == f"{x}, {y} · {text}"


def test_the_reasons_of_a_stand_in_bear_its_name(tab, watch, capsys):
    watch("--env halite-solo:turns=24 --agents ppo --out a.cgr a.html")
    watch("a.cgr --agents idle --out b.html")
    watch("a.cgr --agents ppo --out same.html")
    watch("a.cgr --rerun 12 --play-on idle --out c.html")
    assert Path("same.html").read_bytes() == Path("a.html").read_bytes()
    for file, name in ("b.html", "ppo"), ("c.html", "ppo, then idle"):
        tab.open(Path(file).read_text("utf-8"), "turn=1&id=0.0")
        assert tab.texts("#owner, #attribution") == [
            f"{name} (seat 0)",
            "What follows is from idle, which would choose stay.",
        ]
    tab.open(Path("a.html").read_text("utf-8"), "turn=1&id=0.0")
    assert tab.texts("#why") and not tab.texts("#attribution")
    watch("a.cgr --agents idle --rerun 1")
    assert "seat 0, idle in place of ppo: NOT as recorded" in capsys.readouterr().out


def test_players_of_one_name_differ_by_seat_and_the_address_marks_one(tab):
    html = played(envs.scenario("vindinium:turns=24"))[0]
    tab.open(html)
    assert tab.texts(".seat") == ["0", "1", "2", "3"] and not tab.texts("[aria-current=true]")
    tab.open(html, "seat=2")
    tab.press("End", "n")
    tab.reload()
    assert tab.texts("[aria-current=true] .seat") == ["2"]
    assert tab.texts("#about, #owner") == ["This link is about rule (seat 2).", "rule (seat 2)"]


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
