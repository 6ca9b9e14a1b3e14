"""The start of a game: its constants, and the first players, food and viruses."""

import numpy as np

from envs.agario.config import FIRST_FOOD_SETS
from envs.agario.rules import fog, maps
from envs.agario.rules.food import clear_food
from envs.agario.rules.mt19937 import seed_from_number
from envs.agario.state import COAST, State
from envs.core.kernel import Array, Record, kernel, rare_kernel
from envs.core.rng import Key, derive, fraction

_CONSTANTS_STREAM = np.uint64(0xA6A210)


@rare_kernel
def new_game(state: State, game: int, seed: int) -> None:
    """Start the game that belongs to a seed."""
    _draw_constants(state.rules[game], state.ranges[game], seed)
    seed_from_number(state.rng[game], state.games[game], seed)
    populate(state, game)


@kernel
def populate(state: State, game: int) -> None:
    """Place the first objects of a game whose constants and RNG are already set."""
    clear(state, game)
    maps.spawn_sets(state, game, maps.PLAYERS, 1)
    maps.spawn_sets(state, game, maps.FOOD, FIRST_FOOD_SETS)
    maps.spawn_sets(state, game, maps.VIRUSES, 1)
    fog.update_sights(state, game)


@kernel
def clear(state: State, game: int) -> None:
    """Empty the world and reset the scores."""
    progress = state.games[game]
    progress.tick = progress.fragments = progress.ejections = progress.viruses = 0
    progress.next_id, progress.over = 1, False
    clear_food(state, game)
    for player in state.players[game]:
        player.score = player.last_score = player.losses = player.fragments = 0
        player.x, player.y, player.command = 0.0, 0.0, COAST


@rare_kernel
def _draw_constants(rules: Record, ranges: Array, seed: int) -> None:
    """Draw the constants in the order of `CONTEST_RANGES`."""
    key = derive(_CONSTANTS_STREAM, seed)
    rules.food_mass = _uniform(ranges, key, 0, 0)
    rules.max_fragments = int(_uniform(ranges, key, 1, 1))
    rules.fusion_ticks = int(_uniform(ranges, key, 2, 1))
    rules.virus_radius = _uniform(ranges, key, 3, 0)
    rules.virus_split_mass = _uniform(ranges, key, 4, 0)
    rules.viscosity = _uniform(ranges, key, 5, 0)
    rules.inertia_factor = _uniform(ranges, key, 6, 0)
    rules.speed_factor = _uniform(ranges, key, 7, 0)


@kernel
def _uniform(ranges: Array, key: Key, constant: int, beyond: int) -> float:
    low, high = ranges[constant, 0], ranges[constant, 1] + beyond
    return low + (high - low) * fraction(derive(key, constant))
