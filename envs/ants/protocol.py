"""The contest's text protocol: writing the engine's messages, and reading and writing a bot's orders."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from envs.ants import bits
from envs.ants.config import RADII, Config
from envs.ants.rules.orders import legal_orders
from envs.ants.state import (
    ALIVE,
    ELIMINATED,
    FOOD,
    STATUSES,
    STAY,
    SURVIVED,
    VISIBLE,
    WATER,
    Sight,
    State,
    sight,
)
from envs.core.kernel import Array, Compiled
from envs.core.kernel.arrays import read_only

DIRECTIONS = "nsew"
LOADTIME, TURNTIME = 3000, 500
"""The milliseconds that the finals allowed for the set-up and for a turn."""

_ORDER = re.compile(rf"o ([+-]?)0*([0-9]{{1,9}}) ([+-]?)0*([0-9]{{1,9}}) ([{DIRECTIONS}])")


def setup_message(
    config: Config, player_seed: int, loadtime: int = LOADTIME, turntime: int = TURNTIME
) -> str:
    """Write the engine's first message, from `turn 0` to `ready`. The times are in milliseconds."""
    values = {"turn": 0, "loadtime": loadtime, "turntime": turntime}
    values |= {"rows": config.shape[0], "cols": config.shape[1], "turns": config.turn_limit}
    values |= {name: getattr(config, name) for name in RADII} | {"player_seed": player_seed}
    return _text([*(f"{key} {value}" for key, value in values.items()), "ready"])


class MessageWriter:
    """Writes the engine's messages to one player of one game.

    The engine tells of each water cell only once, so a writer must be used for the whole game.
    """

    def __init__(self, game: int, player: int) -> None:
        self.game, self.player = game, player
        self._told: Array | np.uint64 = np.uint64(0)

    def turn(self, state: State) -> str:
        """Write the message that shows the player its view and asks for the next turn's orders."""
        return _text([f"turn {state.games[self.game].turn + 1}", *self._view(state), "go"])

    def end(self, state: State) -> str:
        """Write the closing message, which follows the turn that put the player out or ended the game."""
        players, turn = state.players[self.game], state.games[self.game].turn
        is_told_last = players["status"][self.player] == SURVIVED
        scores = players["score"] + players["bonus"] * is_told_last
        # Players that are eliminated in one turn are told in order, each before the next is marked.
        unmarked = (players["status"] == ELIMINATED) & (players["last_turn"] == turn) & (not is_told_last)
        unmarked[: self.player + 1] = False
        statuses = [STATUSES[status] for status in np.where(unmarked, SURVIVED, players["status"])]
        numbers = state.numbers[self.game, self.player].tolist()
        listed = [numbers.index(number) for number in range(players["met_alive"][self.player] + 1)]
        lines = ["end", f"players {len(players)}"]
        for name, values in (("score", scores), ("status", statuses), ("playerturns", players["last_turn"])):
            known = [str(values[player]) for player in listed]
            lines.append(" ".join([name, *known, *["None"] * (len(players) - len(listed))]))
        return _text([*lines, *self._view(state), "go"])

    def _view(self, state: State) -> list[str]:
        known, own = sight(state), (self.game, self.player)
        layers, colony = known.layers[own], known.colonies[own]
        fresh, self._told = layers[WATER] & ~self._told, layers[WATER].copy()
        boards = np.stack([fresh, layers[FOOD] & layers[VISIBLE], layers[VISIBLE]])
        water, food, visible = bits.unpacked(boards, known.rules[self.game].cols)
        hills = known.known_hills[own][: colony.hills].tolist()
        sightings = known.sightings[own][: colony.enemies + colony.dead].tolist()
        ants = [(y, x, 0) for y, x in _ants_by_cell(known, *own)]
        ants += [(y, x, owner) for x, y, owner in sightings[: colony.enemies]]
        standing = [(y, x, owner) for x, y, owner, stands in hills if stands and visible[y, x]]
        return [
            *(f"w {y} {x}" for y, x in np.argwhere(water).tolist()),
            *(f"h {y} {x} {owner}" for y, x, owner in sorted(standing)),
            *(f"a {y} {x} {owner}" for y, x, owner in sorted(ants)),
            *(f"f {y} {x}" for y, x in np.argwhere(food).tolist()),
            *(f"d {y} {x} {owner}" for x, y, owner in sightings[colony.enemies :]),
        ]


class Orders(NamedTuple):
    """A bot's answer, as the engine understands it."""

    actions: Array
    """int64 of shape (slots,): each ant's action. An ant with no accepted order stays."""
    ignored: int
    """The number of lines that ordered an ant into water or food."""
    invalid: int
    """The number of lines that were malformed, named no own ant, or gave an ant a second order."""


def read_orders(known: Sight, game: int, player: int, lines: Iterable[str]) -> Orders:
    """Read a bot's answer as the contest's engine does.

    Args:
        known: The sight of a batch.
        game: The game's index in the batch.
        player: The bot's player.
        lines: The bot's lines, without the closing `go`.
    """
    slots = _ants_by_cell(known, game, player)
    masks = np.zeros((known.ants.shape[2], STAY + 1), np.bool_)
    _write_masks(read_only(known), game, player, masks)
    actions, ignored, invalid = np.full(len(masks), STAY), 0, 0
    for line in lines:
        text = " ".join(line.lower().split())
        if not text or text.startswith("#"):
            continue
        match = _ORDER.fullmatch(text)
        slot = slots.get((int(match[1] + match[2]), int(match[3] + match[4]))) if match else None
        if match is None or slot is None or actions[slot] != STAY:
            invalid += 1
        elif masks[slot, DIRECTIONS.index(match[5])]:
            actions[slot] = DIRECTIONS.index(match[5])
        else:
            ignored += 1
    return Orders(actions, ignored, invalid)


def write_orders(known: Sight, game: int, player: int, slots: Array, actions: Array) -> str:
    """Write a bot's whole answer, with the closing `go`, for the ants in `slots` and their `actions`."""
    cells = known.ants[game, player, slots][["y", "x"]].tolist()
    moves = zip(cells, np.asarray(actions).tolist(), strict=True)
    return _text([*(f"o {y} {x} {DIRECTIONS[way]}" for (y, x), way in moves if way != STAY), "go"])


def _ants_by_cell(known: Sight, game: int, player: int) -> dict[tuple[int, int], int]:
    ants = known.ants[game, player, : known.colonies[game, player].slots][["y", "x", "status"]].tolist()
    return {(y, x): slot for slot, (y, x, status) in enumerate(ants) if status == ALIVE}


@Compiled
def _write_masks(known: Sight, game: int, player: int, masks: Array) -> None:
    for slot in range(known.colonies[game, player].slots):
        legal_orders(known, game, player, slot, masks[slot])


def _text(lines: list[str]) -> str:
    return "\n".join(lines) + "\n"
