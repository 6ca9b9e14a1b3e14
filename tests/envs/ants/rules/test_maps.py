import numpy as np
import pytest

import envs
from envs.ants import bits, render, symmetry
from envs.ants.fixed_map import FixedMap, parse_map
from envs.ants.state import FOOD, NOBODY, WATER
from tests.envs.ants.boards import map_text

KINDS = ("random_walk", "maze", "cell_maze")
HALF = ["." * 10, ".0..%%....", "....%.....", "." * 10, "." * 10]
ROWS = [*HALF, *(row.replace("0", "1") for row in HALF)]
CLEAN = map_text(ROWS)


def load(tmp_path, content, **settings):
    (path := tmp_path / "my.map").write_bytes(content if isinstance(content, bytes) else content.encode())
    return envs.scenario("ants", map=str(path), **settings).config


def changed(row, text):
    return map_text([*ROWS[:row], text, *ROWS[row + 1 :]])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "settings",
    [
        *({"players": players} for players in range(2, 11)),
        {"players": 4, "rows": 48, "cols": 48, "hills": 3},
        {"players": 8, "rows": 64, "cols": 64},
        {"rows": 10, "cols": 10},
        {"rows": 10, "cols": 200, "hills": 8},
        {"players": 9, "rows": 9, "cols": 45},
    ],
    ids=str,
)
def test_generated_maps_pass_the_checks_of_a_map_file(kind, settings):
    batch = envs.batch("ants", 4, seed=0, maps=kind, **settings)
    config, boards = batch.scenario.config, set()
    for game in range(4):
        boards.add(board := FixedMap(tuple(render.map_rows(batch.state, game)), config.players))
        assert symmetry.of_map(board) and len(board.hills) == config.players * config.hills
        symmetry.check_connected(board)
    assert len(boards) == 4


def test_food_exists_is_symmetric_and_keeps_off_hills_and_water_over_a_thousand_seeds():
    batch = envs.batch("ants", 1000, seed=0)
    state = batch.state
    water, food = bits.unpacked(state.boards[:, [WATER, FOOD]], 48).swapaxes(0, 1)
    assert food.any(axis=(1, 2)).all() and not (food & (water | (state.cells["hill"] != NOBODY))).any()
    assert 0.05 < water.mean() < 0.35
    for game in range(1000):
        dy, dx, orientation = state.symmetries[game, state.games[game].symmetry, 1].tolist()
        y, x = symmetry.oriented(*np.nonzero(food[game]), orientation)
        assert food[game, (y + dy) % 32, (x + dx) % 48].all()
    apart = abs(np.diff(state.hills[["y", "x"]].tolist(), axis=1))[:, 0]
    assert np.minimum(apart, [32, 48] - apart).sum(axis=1).min() >= 20


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\n", "\r\n"),
        b"\xef\xbb\xbf" + CLEAN.encode(),
        "# a map\n\n" + CLEAN.replace("\n", "  # so\n \n"),
        CLEAN.upper(),
        CLEAN.replace(" ", "\t").rstrip(),
        "score 0 0\nhive 3 3\n" + CLEAN,
    ],
)
def test_a_map_as_people_save_it_loads_the_same(tmp_path, content):
    config = load(tmp_path, content)
    assert config.fixed_map == parse_map(CLEAN) and (config.shape, config.turn_limit) == ((10, 10), 1000)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "line 1: the file ends with no map row"),
        (CLEAN.replace("rows 10", "rows ten"), "line 1: rows must be a whole number"),
        (CLEAN.replace("cols 10", "cols 4000"), "line 2: cols must be from 9 to 200"),
        (CLEAN.replace("players 2", "players 11"), "line 3: players must be from 2 to 10"),
        (CLEAN.replace("players 2", "rows 10"), "line 3: rows is given twice"),
        (CLEAN.replace("players 2", ""), "line 4: players must come before"),
        (CLEAN.replace("rows 10", "rows 11"), "line 13: the file ends after 10 of 11 rows"),
        (CLEAN.replace("rows 10", "rows 9"), "line 13: the map has more than its 9 rows"),
        (changed(3, "..."), "line 7: expected 10 cells, got 3"),
        (changed(3, "....é....."), "line 7: 'é' in column 4 is no map symbol"),
        (changed(3, "....2....."), "line 7: '2' in column 4 belongs to none of the 2 players"),
        (changed(8, "....1....."), "line 12: unfair map: player 1 has 2 of the hills and player 0 has 1"),
        (
            changed(3, "%........."),
            r"line 7: unfair map: player 0 has water in column 0, .* has land \(line 12",
        ),
        (CLEAN.replace("m ..........", "m %%%%%%%%%%"), "line 10: no path leads"),
        (map_text(["." * 9] * 9), "line 4: the map has no hill"),
        (b"\xff\xfe\x00", "not UTF-8"),
        pytest.param("#" * 2_000_000, "too large", id="huge"),
    ],
)
def test_a_bad_or_unfair_map_is_refused_with_its_line_and_cause(tmp_path, content, message):
    with pytest.raises(envs.InputError, match=f"my.map: .*{message}"):
        load(tmp_path, content)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"players": 3, "rows": 32}, "no multiple of 3"),
        ({"rows": 10, "cols": 10, "hills": 8}, "too small"),
        ({"staged": True}, "needs a map file"),
        ({"map": "nowhere.map"}, "cannot read"),
    ],
)
def test_settings_that_make_no_map_are_refused(settings, message):
    with pytest.raises(envs.InputError, match=message):
        envs.scenario("ants", **settings)


@pytest.mark.parametrize("settings", [{"players": 4}, {"rows": 20}, {"maps": "maze"}])
def test_a_map_file_takes_no_settings_of_the_generators(tmp_path, settings):
    with pytest.raises(envs.InputError, match=next(iter(settings))):
        load(tmp_path, CLEAN, **settings)
