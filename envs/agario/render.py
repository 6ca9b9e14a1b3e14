"""Agario games as scenes and as text."""

from functools import lru_cache

import numpy as np

from envs.agario.config import EJECTION_RADIUS, FOOD_RADIUS
from envs.agario.rules.fog import SIGHT_OFFSET, sight_radius
from envs.agario.state import State, lists
from envs.core import shapes
from envs.core.scene import VISION, Kind, Marks, Scene

_GRID_LINES = 10

_GRID = Kind("grid", shapes.BODY, "#212C44", public=True, listed=False)
_FOOD = Kind("food", colour="#DDE3EE")
_EJECTION = Kind("ejection")
_FRAGMENT = Kind("fragment", shapes.BADGE, measure="mass")
_VIRUS = Kind("virus", shapes.SPIKES, "#7BD149", measure="mass", public=True)


def scene(state: State, game: int) -> Scene:
    """Describe the drawing of one game, with each fragment's circle of sight."""
    rules, (fragments, ejections, viruses, food) = state.rules[game], lists(state, game)
    x, y, owner, radius = (fragments[name] for name in ("x", "y", "owner", "radius"))
    marks = [
        _grid(rules.width, rules.height),
        Marks(_FOOD, food["x"], food["y"], size=2 * FOOD_RADIUS),
        Marks(_EJECTION, ejections["x"], ejections["y"], ejections["owner"], size=2 * EJECTION_RADIUS),
        Marks(_FRAGMENT, x, y, owner, 0, size=2 * radius, value=fragments["mass"].round()),
        Marks(_VIRUS, viruses["x"], viruses["y"], size=2 * rules.virus_radius, value=viruses["mass"]),
    ]
    reach = np.array([sight_radius(1.0, count) for count in state.players["fragments"][game].tolist()])
    centres = x + SIGHT_OFFSET * fragments["cos"], y + SIGHT_OFFSET * fragments["sin"]
    vision = Marks(VISION, *centres, owner, size=2 * radius * reach[owner])
    caption, players = _caption(state, game), _statuses(state, game)
    return Scene(rules.width, rules.height, marks, caption, players, vision=vision)


def describe(state: State, game: int) -> str:
    """Write one game as text: a line for each player, with the mass and position of each fragment."""
    fragments, ejections, viruses, food = lists(state, game)
    lines = [_caption(state, game), f"food {len(food)}, ejections {len(ejections)}, viruses {len(viruses)}"]
    for player, status in enumerate(_statuses(state, game)):
        own = fragments[fragments["owner"] == player]
        listed = "".join(f"  {each['mass']:.0f} at ({each['x']:.0f}, {each['y']:.0f})" for each in own)
        lines.append(f"player {player}: {status}{listed}")
    return "\n".join(lines) + "\n"


@lru_cache(maxsize=4)
def _grid(width: float, height: float) -> Marks:
    """Background lines, which make movement visible."""
    shares, upright = np.tile(np.arange(1, _GRID_LINES) / _GRID_LINES, 2), np.repeat([1, 0], _GRID_LINES - 1)
    x, y = shares * width * upright, shares * height * (1 - upright)
    return Marks(_GRID, x, y, dx=width * (1 - upright), dy=height * upright)


def _caption(state: State, game: int) -> str:
    return f"tick {state.games[game].tick}/{state.rules[game].ticks}"


def _statuses(state: State, game: int) -> list[str]:
    players = state.players[game][["score", "fragments"]].tolist()
    return [f"score {score:,}{'' if fragments else ', eaten'}" for score, fragments in players]
