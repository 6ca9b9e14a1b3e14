"""Ants games as scenes and as text."""

import math

import numpy as np

from envs.ants import bits, fixed_map
from envs.ants.fixed_map import ANT, ANT_ON_HILL, HILL, LAND
from envs.ants.rules import ending
from envs.ants.state import ALIVE, DEAD, EXPLORED, FOOD, REASONS, STATUSES, SURVIVED, WATER, State, hills_of
from envs.core import shapes
from envs.core.scene import VISION, Kind, Marks, Scene, Tiles

_GROUND = Tiles({"land": "#231D1A", "water": "#1B3A5C"})
_FOOD = Kind("food", shapes.DIAMOND, "#F4F1E4")
_HILL = Kind("hill", shapes.RING)
_RAZED = Kind("razed hill", shapes.RING, "#6B6660")
_ANT = Kind("ant", shapes.DOT)
_DEAD = Kind("dead ant", shapes.CROSS)


def scene(state: State, game: int) -> Scene:
    """Describe the drawing of one game, for frames and the viewer."""
    rules, ants, hills = state.rules[game], state.ants[game], hills_of(state, game)
    water, food = bits.unpacked(state.boards[game, [WATER, FOOD]], rules.cols)
    standing, razed = hills[~hills["razed"]], hills[hills["razed"]]
    (owners, slots), (losers, graves) = (np.nonzero(ants["status"] == status) for status in (ALIVE, DEAD))
    living, dead = ants[owners, slots], ants[losers, graves]
    food_y, food_x = np.nonzero(food)
    marks = [
        Marks(_RAZED, razed["x"], razed["y"], size=1.6),
        Marks(_HILL, standing["x"], standing["y"], standing["owner"], size=3),
        Marks(_FOOD, food_x, food_y, size=1),
        Marks(_DEAD, dead["x"], dead["y"], losers),
        Marks(_ANT, living["x"], living["y"], owners, slots),
    ]
    vision = Marks(VISION, living["x"], living["y"], owners, slots, 2 * math.sqrt(rules.viewradius2))
    caption, players = _caption(state, game), _statuses(state, game)
    size, ground = (int(rules.cols), int(rules.rows)), water.view(np.uint8)
    explored = bits.unpacked(state.layers[game, :, EXPLORED], rules.cols)
    return Scene(*size, marks, caption, players, ground, _GROUND, True, vision, explored)


def describe(state: State, game: int) -> str:
    """Write one game as text: a line with the turn and the scores, and then the map."""
    caption = f"{_caption(state, game)}   {' | '.join(_statuses(state, game))}"
    return "\n".join([caption, *map_rows(state, game)]) + "\n"


def map_rows(state: State, game: int) -> list[str]:
    """Write the current position in the symbols of a map file, with one string for each row."""
    cells, hills = state.cells[game], hills_of(state, game)
    water, food = bits.unpacked(state.boards[game, [WATER, FOOD]], cells.shape[1])
    kinds = [water, food, cells["ants"] > 0]
    glyphs = np.select(kinds, [fixed_map.WATER, fixed_map.FOOD, ANT + cells["owner"]], LAND)
    for x, y, owner in hills[~hills["razed"]][["x", "y", "owner"]].tolist():
        glyphs[y, x] = (ANT_ON_HILL if cells["ants"][y, x] else HILL) + owner
    return [row.tobytes().decode() for row in glyphs.astype(np.uint8)]


def _caption(state: State, game: int) -> str:
    status = state.games[game]
    return f"turn {status.turn}/{state.rules[game].turn_limit} {REASONS[status.reason]}".strip()


def _statuses(state: State, game: int) -> list[str]:
    return [
        f"score {ending.score(state, game, player)}, "
        + (f"ants {state.colonies[game, player].ants}" if status == SURVIVED else STATUSES[status])
        for player, status in enumerate(state.players["status"][game])
    ]
