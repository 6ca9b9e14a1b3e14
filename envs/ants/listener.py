"""Turns the messages of the contest's engine into a sight, so that views and bots can play from them."""

from collections.abc import Iterable
from dataclasses import asdict

import numpy as np
from numpy.typing import ArrayLike

from envs.ants import bits
from envs.ants.config import RADII, GivenConfig, Rules, Side
from envs.ants.fixed_map import MAX_HILLS, MAX_PLAYERS, FixedMap
from envs.ants.rules import fog
from envs.ants.rules.orders import is_open, target
from envs.ants.rules.turn import occupy
from envs.ants.state import ALIVE, ANTS, DEAD, FOOD, FREE, FRIENDS, STAY, WATER, State, new_state
from envs.core.errors import InputError
from envs.core.kernel import Array, Compiled
from envs.core.kernel.arrays import copy_into
from envs.core.settings import build, check

_SETTINGS = ("turns", *RADII)
_WORDS = {"w": 2, "f": 2, "h": 3, "a": 3, "d": 3}


class Listener:
    """Keeps track of one game from the point of view of a contest bot.

    Args:
        setup: The lines of the engine's first message, from `turn 0` to `ready`.

    Attributes:
        setup: The values in that message, as strings by key.
        config: The game's settings. The protocol does not tell the number of players, so it has ten.
        state: One game that holds all that the bot has been told. The bot is player 0, and its sight is the
            same as the one that our engine would give it.
    """

    def __init__(self, setup: Iterable[str]) -> None:
        self.setup = given = {words[0]: words[1] for line in setup if len(words := line.lower().split()) == 2}
        if missing := [key for key in ("rows", "cols") if key not in given]:
            raise InputError(f"the set-up message has no {missing[0]}")
        rows, columns = (check(key, given[key], Side) for key in ("rows", "cols"))
        settings = build(Rules, {key: given[key] for key in _SETTINGS if key in given} | {"food": False})
        blank = FixedMap(("." * columns,) * rows, MAX_PLAYERS)
        self.config = GivenConfig(**asdict(settings), given=blank)
        self.state = new_state(self.config, 1, 16)
        self._expected: dict[tuple[int, int], int] = {}
        self._births = 0

    def hear(self, lines: Iterable[str]) -> State:
        """Take in a message and return the updated state.

        Args:
            lines: The message, from `turn` or `end` to `go`. Unknown lines are skipped, as the contest's
                starter kits skip them.
        """
        turn, told = self._parsed(lines)
        if (slots := len(told["a"]) + len(told["d"]) + len(self._expected)) > self.state.ants.shape[2]:
            self.state = copy_into(new_state(self.config, 1, 2 * slots), self.state)
        state = self.state
        self._update_hills(told["h"])
        state.games[0].turn, state.games[0].deaths = turn, len(told["d"])
        state.ants["status"], state.ants["order"] = FREE, STAY
        state.colonies["ants"] = state.colonies["slots"] = 0
        self._assign_slots(told["a"], told["d"])
        _look(state, *(np.array(told[kind], np.int64).reshape(-1, 2) for kind in "wf"))
        self.expect()
        return state

    def expect(self, slots: ArrayLike = (), actions: ArrayLike = ()) -> None:
        """Note the orders that were sent, so that the ants keep their slots and ids in the next turn.

        Args:
            slots: The slots of the ants that got orders. All other ants are expected to stay.
            actions: The action of each of those ants.
        """
        orders = dict(zip(np.asarray(slots).tolist(), np.asarray(actions).tolist(), strict=True))
        self._expected = {}
        for slot in np.flatnonzero(self.state.ants["status"][0, 0] == ALIVE).tolist():
            ant = self.state.ants[0, 0, slot]
            x, y = target(self.state.rules[0], ant, orders.get(slot, STAY))
            x, y = (x, y) if is_open(self.state, 0, 0, x, y) else (ant.x, ant.y)
            self._expected[int(y), int(x)] = slot

    def _parsed(self, lines: Iterable[str]) -> tuple[int, dict[str, list[tuple[int, ...]]]]:
        turn, limits = self.state.games[0].turn + 1, (*self.config.shape, MAX_PLAYERS)
        told: dict[str, list[tuple[int, ...]]] = {kind: [] for kind in _WORDS}
        for line in lines:
            kind, *words = line.lower().split() or [""]
            if kind != "turn" and kind not in _WORDS:
                continue
            values = tuple(int(word) if word.isdecimal() and len(word) < 10 else -1 for word in words)
            if kind == "turn" and len(values) == 1 and values[0] > 0:
                turn = values[0] - 1
            elif len(values) == _WORDS.get(kind) and all(0 <= a < b for a, b in zip(values, limits)):  # noqa: B905
                told[kind].append(values)
            else:
                raise InputError(f"cannot read the engine's line {line.strip()[:40]!r}")
        if len({ant[:2] for ant in told["a"]}) < len(told["a"]):
            raise InputError("the engine's message has two ants on one cell")
        if len(told["d"]) > limits[0] * limits[1]:
            raise InputError("the engine's message has more dead ants than the map has cells")
        return turn, told

    def _update_hills(self, listed: list[tuple[int, ...]]) -> None:
        """A hill that is not listed counts as razed. The sight learns that only if its cell is visible."""
        status, hills = self.state.games[0], self.state.hills[0]
        standing = {(y, x): owner for y, x, owner in listed}
        owners = {(y, x): owner for y, x, owner in hills[["y", "x", "owner"]][: status.hills].tolist()}
        if len(owners := owners | standing) > MAX_HILLS:
            raise InputError(f"the engine's messages have more than {MAX_HILLS} hills")
        status.hills = len(owners)
        for hill, (cell, owner) in zip(hills, sorted(owners.items())):  # noqa: B905
            (hill.y, hill.x), hill.owner, hill.razed = cell, owner, cell not in standing

    def _assign_slots(self, living: list[tuple[int, ...]], dead: list[tuple[int, ...]]) -> None:
        """An own ant that stands where one was expected keeps that slot. Every other ant gets a free one."""
        state, deaths = self.state, {ant[:2] for ant in dead}
        kept = {
            ant: self._expected[ant[0], ant[1]]
            for ant in living
            if ant[2] == 0 and ant[:2] in self._expected and ant[:2] not in deaths
        }
        taken = set(kept.values())
        free = [iter(range(state.ants.shape[2])) for _ in range(MAX_PLAYERS)]
        free[0] = (slot for slot in range(state.ants.shape[2]) if slot not in taken)
        for status, ants in ((ALIVE, living), (DEAD, dead)):
            for y, x, owner in ants:
                slot = kept.get((y, x, owner)) if status == ALIVE else None
                if slot is None:
                    slot = next(free[owner])
                    state.ants[0, owner, slot].id, self._births = self._births, self._births + 1
                ant, colony = state.ants[0, owner, slot], state.colonies[0, owner]
                ant.x, ant.y, ant.status = x, y, status
                colony.ants, colony.slots = colony.ants + (status == ALIVE), max(colony.slots, slot + 1)


@Compiled
def _look(state: State, water: Array, food: Array) -> None:
    """Put the water, food and ants of a message on the map, and fill the sight with `perceive`."""
    state.boards[0, FOOD] = state.boards[0, ANTS] = state.layers[0, 0, FRIENDS] = 0
    for index in range(len(water)):
        bits.put(state.boards[0, WATER], water[index, 1], water[index, 0])
    for index in range(len(food)):
        bits.put(state.boards[0, FOOD], food[index, 1], food[index, 0])
    for player in range(MAX_PLAYERS):
        for slot in range(state.colonies[0, player].slots):
            if state.ants[0, player, slot].status == ALIVE:
                occupy(state, 0, player, slot)
    fog.perceive(state, 0, 0)
