"""The base class of the three scripted bots, and the steps in which they plan a turn.

The bots remember only how long ago they saw each cell, and they know their ants only by cell. So they play
the same from our engine's sight as from the contest's messages, in which ants have no ids.
"""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any, ClassVar, NamedTuple

import numpy as np

from agents.ants.base import AntsBot
from agents.ants.colony import crowds, goals, guards, minimax, reasons, traffic, value_field
from agents.ants.colony.scratch import TACTICS, Scratch, clear, destination, new_scratch
from envs.ants.features import distances
from envs.ants.features.ages import UNKNOWN, new_ages, update_ages
from envs.ants.features.distances import ANTS, HOME, RAID, DistanceMaps
from envs.ants.state import STAY, VISIBLE, Sight
from envs.core.agent import Explanation
from envs.core.grid.paths import UNSEEN
from envs.core.kernel import Array, Compiled, Record, kernel
from envs.core.rng import derive, fraction
from envs.core.rows import Rows
from envs.core.stored import stored_as

_CROSSING_HOME, _STAYING_HOME, _NOISE = -0.5, -2.0, 0.02


@stored_as("ages turns")
class Memory(NamedTuple):
    """What a bot remembers. The first two axes are the game and the player."""

    ages: Array
    """The turns since each cell was seen."""
    turns: Array
    """The turn in which the ages were last updated."""


class ColonyBot(AntsBot):
    """A bot that plans the moves of all of a player's ants together. Subclasses set its parameters."""

    FIXED: ClassVar[Mapping[str, Any]]
    """The fields of `TACTICS` that this bot fixes. A field that is neither fixed nor a parameter is 0."""

    def start(self, games: int) -> None:
        super().start(games)
        self._tactics = np.zeros(games, TACTICS)
        for name, value in self.FIXED.items():
            self._tactics[name] = value
        for name in asdict(self.settings):
            self._tactics[name] = self.parameters[name]

    def _allocate(self) -> None:
        players, rows, columns, attackradius2 = self._size
        games = len(self.parameters)
        self.memory = Memory(new_ages(games, players, rows, columns), np.full((games, players), -1))
        self._maps = distances.new_distance_maps(rows, columns, attackradius2, 1)
        self._scratch = new_scratch(rows * columns)

    def _decide(self, sight: Sight, rows: Rows, actions: Array) -> None:
        _decide(sight, rows.info, self._tactics, self.memory, self._maps, self._scratch, actions)

    def _reasons(self, game: int, player: int, ants: Array) -> list[Explanation]:
        bot, columns, fields = self._tactics[game], self._size.columns, self._overlays(game, player)
        cells = ants["y"] * columns + ants["x"]
        return reasons.of_ants(self._maps, self._scratch, bot, columns, cells, fields)

    def _overlays(self, game: int, player: int) -> dict[str, Array]:
        planes = self._maps.planes[0]
        ages, threat = self.memory.ages[game, player, : planes.shape[1]], planes[distances.THREAT]
        overlays = {
            "steps home": np.where(planes[HOME] < UNSEEN, planes[HOME], np.nan),
            "steps to an enemy hill": np.where(planes[RAID] < UNSEEN, planes[RAID], np.nan),
            "threat": np.where(threat > 0, threat, np.nan),
            "turns unseen": np.where(ages < UNKNOWN, ages, np.nan),
        }
        if self._tactics[game].follows_fields:
            overlays["value"] = np.where(planes[distances.GROUND] == UNSEEN, self._scratch.field, np.nan)
        return {
            name: overlay.reshape(self._size.rows, self._size.columns) for name, overlay in overlays.items()
        }


@Compiled
def _decide(
    sight: Sight,
    rows: Array,
    tactics: Array,
    memory: Memory,
    maps: DistanceMaps,
    scratch: Scratch,
    actions: Array,
) -> None:
    """Plan once for each player in `rows`, and then look up the order of each row's ant."""
    game = player = -1
    for index, row in enumerate(rows):
        if row.game != game or row.player != player:
            game, player = row.game, row.player
            turn, ages = sight.colonies[game, player].turn, memory.ages[game, player]
            if turn == 0 or turn != memory.turns[game, player]:
                is_new = turn == 0 or turn < memory.turns[game, player]
                update_ages(ages, sight.layers[game, player, VISIBLE], sight.rules[game].cols, is_new)
                memory.turns[game, player] = turn
            _plan(sight, maps, scratch, game, player, ages, tactics[game])
        ant = sight.ants[game, player, row.slot]
        actions[index] = scratch.cells[ant.y * sight.rules[game].cols + ant.x].order


@kernel
def _plan(
    sight: Sight, maps: DistanceMaps, scratch: Scratch, game: int, player: int, ages: Array, bot: Record
) -> None:
    """Decide the orders of all of one player's ants, and leave them in `scratch.cells`."""
    distances.prepare(sight, maps, 0, game, player)
    ants = maps.lists[0, ANTS, : maps.counts[0].ants]
    clear(scratch, maps, sight.layers[game, player], sight.rules[game].cols, ants)
    if bot.follows_fields:
        value_field.climb(sight, maps, scratch, game, player, ages, bot)
    else:
        goals.assign(sight, maps, scratch, game, player, ages, bot)
    guards.post_sentries(maps, scratch, bot)
    if bot.guard_hill:
        guards.intercept(sight, maps, scratch, game, player, bot)
    for ant in ants:
        dice = derive(np.uint64(sight.colonies[game, player].turn), ant)
        for order in range(STAY + 1):
            is_home = bot.leave_hill and maps.planes[0, HOME, destination(maps, ant, order)] == 0
            cost = is_home * (_STAYING_HOME if order == STAY else _CROSSING_HOME)
            noise = _NOISE * fraction(derive(dice, order))
            scratch.wishes[ant, order] = scratch.values[ant, order] + noise
            scratch.values[ant, order] += cost + noise
    if bot.fights:
        minimax.fight(sight, maps, scratch, game, player, bot)
    if bot.spacing:
        crowds.keep_apart(sight, maps, scratch, game, player, bot)
    traffic.resolve_moves(maps, scratch, ants, bot.no_pushing)
