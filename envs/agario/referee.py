"""One game, played a tick at a time with the original's own commands."""

import math
from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np

from envs.agario import engine
from envs.agario.config import Config
from envs.agario.position import Position
from envs.agario.rules import ending, fog, maps, opening, turn
from envs.agario.rules.mt19937 import seed_from_text
from envs.agario.state import COAST, EJECT, MOVE, OBJECTS_PER_SLOT, SPLIT, State, new_state
from envs.core.errors import InputError
from envs.core.kernel import Array, Compiled
from envs.core.kernel.arrays import copy_into
from envs.core.settings import validated

Command: TypeAlias = tuple[float, float, bool, bool]
"""A target's x and y, and the flags split and eject."""


class Referee:
    """Plays one game on the contest's own commands. `state` holds it as game 0.

    Args:
        config: The settings. A constant that it leaves open takes its least value.
        seed: The text that the original server takes as `SEED`.
        position: A position to start from, in place of a new game.
    """

    def __init__(self, config: Config, seed: str = "", position: Position | None = None) -> None:
        self.config = validated(config)
        self.state = new_state(self.config, 1, 1) if position is None else position.state(self.config)
        _start(self.state, np.array(list(seed.encode()), np.uint8), position is None)

    @property
    def position(self) -> Position:
        """The present position."""
        return Position.of(self.state)

    @property
    def is_over(self) -> bool:
        """Whether the game has ended."""
        return bool(self.state.games[0].over) or self.state.games[0].tick >= self.config.ticks

    def play(
        self, commands: Sequence[Command | None], draws: Mapping[str, Sequence[Sequence[int]]] | None = None
    ) -> None:
        """Play one tick.

        Args:
            commands: A `Command` for each player, or `None` for a player that gives none.
            draws: Replaces the RNG. Under "food" and "viruses" it has a pair (i, j) for each set that appears
                in this tick.
        """
        if self.is_over:
            raise InputError("the game is over")
        if len(commands) != self.config.players:
            raise InputError(f"expected {self.config.players} commands, got {len(commands)}")
        table = np.array([_row(command) for command in commands])
        food, viruses = (
            np.array((draws or {}).get(kind, ()), np.int64).reshape(-1, 2) for kind in ("food", "viruses")
        )
        # In a composed position every virus may be about to divide.
        slots = 2 * int(engine.slots_needed(self.state, 0))
        if slots * OBJECTS_PER_SLOT > self.state.viruses.shape[1]:
            self.state = copy_into(new_state(self.config, 1, slots, self.state.food.shape[1]), self.state)
        if not _tick(self.state, table, draws is not None, food, viruses):
            raise InputError(f"tick {self.state.games[0].tick} does not spawn the sets {draws}")


def _row(command: Command | None) -> tuple[float, float, float]:
    if command is None:
        return 0.0, 0.0, COAST
    x, y, split, eject = command
    if math.isnan(x) or math.isnan(y):
        raise InputError(f"the target ({x}, {y}) is not a place")
    return float(x), float(y), SPLIT if split else EJECT if eject else MOVE


@Compiled
def _start(state: State, seed: Array, is_new: bool) -> None:
    seed_from_text(state.rng[0], state.games[0], seed)
    if is_new:
        opening.populate(state, 0)


@Compiled
def _tick(state: State, commands: Array, has_draws: bool, food: Array, viruses: Array) -> bool:
    """Play a tick, and return whether the given draws are as many as the tick needs."""
    for player, command in enumerate(commands):
        turn.give_command(state, 0, player, command[0], command[1], int(command[2]))
    turn.play_tick(state, 0)
    fits = not has_draws or maps.sets_due(state.games[0]) == (len(food), len(viruses))
    if has_draws and fits:
        for index in range(len(food)):
            maps.place_set(state, 0, maps.FOOD, food[index, 0], food[index, 1])
        for index in range(len(viruses)):
            maps.place_set(state, 0, maps.VIRUSES, viruses[index, 0], viruses[index, 1])
    else:
        maps.spawn(state, 0)
    ending.check_end(state, 0)
    fog.update_sights(state, 0)
    return fits
