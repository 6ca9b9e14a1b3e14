"""The base class of Vindinium's bots, their search around the other heroes, and the outcome of a fight."""

from typing import NamedTuple

import numpy as np

from agents.scripted import CompiledBot
from envs.core.grid.paths import UNSEEN
from envs.core.kernel import Array, kernel
from envs.core.kernel.arrays import copy_items
from envs.core.rng import Key, below
from envs.vindinium.boards import HEROES, MAX_SIZE, WALL
from envs.vindinium.features import walks
from envs.vindinium.rules.turn import ATTACK_DAMAGE, THIRST
from envs.vindinium.state import STAY, State, after, as_grid, tiles_of

_CELLS = (MAX_SIZE + 2) ** 2


class Scratch(NamedTuple):
    """Working space for one decision on a board of any size."""

    terrain: Array
    """The tiles, with walls on the cells that the hero avoids."""
    walks: Array
    """The hero's own walk, and a second one for an enemy."""


class VindiniumBot(CompiledBot):
    """The base of both bots. They remember nothing, so they can play any position on any board."""

    def start(self, games: int) -> None:
        super().start(games)
        self._scratch = Scratch(np.zeros(_CELLS, np.uint8), walks.new_walks(_CELLS, 2))

    def _steps(self, sight: State, game: int) -> Array:
        """Return the walking distances of the last decision by y and x, with NaN where there is no way."""
        steps = as_grid(sight, game, walks.walk_in(self._scratch.walks[0]).steps)
        return np.where((steps < UNSEEN) & (tiles_of(sight, game) != WALL), steps, np.nan)


@kernel
def look_around(sight: State, game: int, player: int, scratch: Scratch, spawn_fear: int) -> int:
    """Search from the hero, avoiding enemies and the spawn cells of those with at most `spawn_fear` life.

    The result is the first of `scratch.walks`. Returns the number of its sites.
    """
    heroes, terrain = sight.heroes[game], scratch.terrain[: sight.tiles.shape[1]]
    copy_items(terrain, 0, sight.tiles[game], 0, len(terrain))
    for offset in range(1, HEROES):
        enemy = heroes[after(player, offset)]
        terrain[enemy.cell] = WALL
        if enemy.life <= spawn_fear:
            terrain[enemy.spawn] = WALL
    own_walk = walks.walk_in(scratch.walks[0])
    return walks.explore(terrain, sight.games[game].stride, heroes[player].cell, own_walk)


@kernel
def wins_fight(life: int, its_life: int, hits_first: bool, attackers: int) -> bool:
    """Whether a hero kills an enemy before it dies, if all of them stand and fight."""
    while True:
        if hits_first:
            life, its_life = max(life - THIRST, 1), its_life - ATTACK_DAMAGE
            if its_life <= 0:
                return True
        life, its_life, hits_first = life - attackers * ATTACK_DAMAGE, max(its_life - THIRST, 1), True
        if life <= 0:
            return False


@kernel
def any_of(ways: int, dice: Key) -> int:
    """Draw one of the directions whose bits are set, or return `STAY` if none is."""
    skip = below(dice, (ways & 1) + (ways >> 1 & 1) + (ways >> 2 & 1) + (ways >> 3 & 1))
    for direction in range(STAY):
        if ways >> direction & 1:
            if skip == 0:
                return direction
            skip -= 1
    return STAY
