"""Halite games as scenes, for pictures and the viewer, and as text."""

import numpy as np

from envs.core import shapes
from envs.core.scene import Kind, Marks, Ramp, Scene
from envs.halite.state import AFLOAT, FIRST_SHIP, NOBODY, SHIPYARD, SUNK, State

_SHADES = " .:-=+*#%"
_RICH = 1000

_SEA = Ramp("halite", _RICH, "#080D22", "#B4BEFF", gamma=0.75)
_SHIPYARD = Kind("shipyard", shapes.FRAME)
_DROPOFF = Kind("dropoff", shapes.HOLLOW_DIAMOND)
_SHIP = Kind("ship", shapes.GAUGE, measure="cargo")
_INSPIRED = Kind("inspired", colour=shapes.LIGHT)
_WRECK = Kind("wreck", shapes.CROSS, "#FF4B33")


def scene(state: State, game: int) -> Scene:
    """Describe the drawing of one game of `halite`."""
    players, ships = state.players[game], state.ships[game]
    dropoffs = state.dropoffs[game, : state.games[game].dropoffs]
    builders = state.cells["owner"][game, dropoffs["y"], dropoffs["x"]]
    inspired, sunk = ships[(ships["status"] == AFLOAT) & ships["inspired"]], ships[ships["status"] == SUNK]
    marks = [
        Marks(_SHIPYARD, players["x"], players["y"], np.arange(len(players)), SHIPYARD, size=1.5),
        Marks(_DROPOFF, dropoffs["x"], dropoffs["y"], builders, size=2),
        _ships(state, game, FIRST_SHIP),
        Marks(_INSPIRED, inspired["x"], inspired["y"], size=0.3),
        Marks(_WRECK, sunk["x"], sunk["y"], size=1.3),
    ]
    statuses = ["out" if fleet.out else f"bank {fleet.bank:,}, ships {fleet.ships}" for fleet in players]
    return _scene(state, game, marks, statuses)


def describe(state: State, game: int) -> str:
    """Write one game of `halite` as text."""
    fleets = ["out" if fleet.out else f"{fleet.bank:,} ({fleet.ships})" for fleet in state.players[game]]
    return _text(state, game, f"bank (ships) {' | '.join(fleets)}")


def solo_scene(state: State, game: int) -> Scene:
    """Describe the drawing of one game of `halite-solo`."""
    shipyard = Marks(_SHIPYARD, state.players[game, 0].x, state.players[game, 0].y, owner=0, size=1.5)
    return _scene(state, game, [shipyard, _ships(state, game, 0)], [_solo_status(state, game)])


def solo_describe(state: State, game: int) -> str:
    """Write one game of `halite-solo` as text."""
    return _text(state, game, _solo_status(state, game))


def _scene(state: State, game: int, marks: list[Marks], statuses: list[str]) -> Scene:
    halite = state.cells["halite"][game]
    height, width = halite.shape
    return Scene(width, height, marks, _caption(state, game), statuses, halite, _SEA, wraps=True)


def _ships(state: State, game: int, first_slot: int) -> Marks:
    owners, slots = np.nonzero(state.ships["status"][game] == AFLOAT)
    ships, full = state.ships[game, owners, slots], state.rules[game].max_cargo
    return Marks(_SHIP, ships["x"], ships["y"], owners, first_slot + slots, value=ships["cargo"], full=full)


def _text(state: State, game: int, status: str) -> str:
    """A cell takes two characters: a shade for halite, `[0` for player 0's structure, `@0` for its ship."""
    lines = [f"{_caption(state, game)}   {status}"]
    for row in state.cells[game]:
        line = ""
        for cell in row:
            if cell.ships:
                line += f"@{cell.ship_owner:x}"
            elif cell.owner != NOBODY:
                line += f"[{cell.owner:x}"
            else:
                line += 2 * _SHADES[min(len(_SHADES) * cell.halite // _RICH, len(_SHADES) - 1)]
        lines.append(line)
    return "\n".join(lines) + "\n"


def _caption(state: State, game: int) -> str:
    return f"turn {state.games[game].turn}/{state.rules[game].turn_limit}"


def _solo_status(state: State, game: int) -> str:
    return f"cargo {state.ships[game, 0, 0].cargo}, delivered {state.players[game, 0].deposited}"
