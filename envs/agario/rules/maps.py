"""Chance: a game's constants, and where players, food and viruses appear."""

import math

import numpy as np

from envs.agario.rules.bodies import append_fragment, append_virus, head, take_id, weigh
from envs.agario.rules.food import append_food, clear_food, pack_food
from envs.agario.rules.mt19937 import draw
from envs.agario.state import (
    COAST,
    FIRST_FOOD_SETS,
    FOOD_LIMIT,
    FOOD_PERIOD,
    FOOD_RADIUS,
    FOOD_SETS,
    SET,
    START_MASS,
    START_RADIUS,
    VIRUS_LIMIT,
    VIRUS_PERIOD,
    State,
)
from envs.core.kernel import Array, Record, kernel, rare_kernel
from envs.core.rng import Key, derive, fraction

PLAYERS, FOOD, VIRUSES = range(3)

_CONSTANTS_STREAM = np.uint64(0xA6A210)


@rare_kernel
def draw_constants(rules: Record, ranges: Array, seed: int) -> None:
    """In the order of `CONTEST_RANGES`."""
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


@kernel
def clear(state: State, game: int) -> None:
    progress = state.games[game]
    progress.tick = progress.fragments = progress.ejections = progress.viruses = 0
    progress.next_id, progress.over = 1, False
    clear_food(state, game)
    for index in range(state.players.shape[1]):
        player = state.players[game, index]
        player.score = player.before = player.losses = player.fragments = 0
        player.x, player.y, player.command = 0.0, 0.0, COAST


@kernel
def populate(state: State, game: int) -> None:
    """Start a game whose constants and generator are set."""
    clear(state, game)
    _spawn(state, game, PLAYERS, 1)
    _spawn(state, game, FOOD, FIRST_FOOD_SETS)
    _spawn(state, game, VIRUSES, 1)


@kernel
def sets_due(progress: Record) -> tuple[int, int]:
    """The sets of food and of viruses that appear at the end of this tick."""
    food = progress.tick % FOOD_PERIOD == 0 and progress.food < FOOD_LIMIT
    viruses = progress.tick % VIRUS_PERIOD == 0 and progress.viruses < VIRUS_LIMIT
    return FOOD_SETS if food else 0, 1 if viruses else 0


@kernel
def spawn(state: State, game: int) -> None:
    food, viruses = sets_due(state.games[game])
    if food or viruses:
        _spawn(state, game, FOOD, food)
        _spawn(state, game, VIRUSES, viruses)


@rare_kernel
def _spawn(state: State, game: int, kind: int, sets: int) -> None:
    rules, progress, words = state.rules[game], state.games[game], state.twister[game]
    radius = _radius(rules, kind)
    for _ in range(sets):
        i = draw(words, progress, math.ceil(rules.width // 2 - 4 * radius))
        j = draw(words, progress, math.ceil(rules.height // 2 - 4 * radius))
        place_set(state, game, kind, i, j)


@kernel
def _radius(rules: Record, kind: int) -> float:
    return START_RADIUS if kind == PLAYERS else FOOD_RADIUS if kind == FOOD else rules.virus_radius


@rare_kernel
def place_set(state: State, game: int, kind: int, i: int, j: int) -> None:
    """Put down the four mirrored objects of a draw, clockwise from the top left. Traces feed this."""
    rules, progress = state.rules[game], state.games[game]
    middle_x, middle_y, radius = rules.width // 2, rules.height // 2, _radius(rules, kind)
    left, top = i + 2 * radius, j + 2 * radius
    if kind == FOOD and progress.food_slots + SET > state.food.shape[1]:
        pack_food(state, game)
    for corner in range(SET):
        x = middle_x + (middle_x - left) if corner == 1 or corner == 2 else left
        y = middle_y + (middle_y - top) if corner >= 2 else top
        if kind == FOOD:
            append_food(state, game, x, y, take_id(progress))
        elif kind == VIRUSES:
            if _has_room_for_virus(state, game, x, y):
                append_virus(state, game, x, y, 0.0, 0.0)
        elif take_id(progress) <= state.players.shape[1]:
            fragment = state.fragments[game, append_fragment(state, game, corner)]
            fragment.x, fragment.y, fragment.speed = x, y, 0.0
            fragment.owner, fragment.number, fragment.timer, fragment.flying = corner, 0, 0, False
            head(fragment, 0.0)
            weigh(rules, fragment, START_MASS)


@kernel
def _has_room_for_virus(state: State, game: int, x: float, y: float) -> bool:
    radius, has_room = state.rules[game].virus_radius, True
    for index in range(state.games[game].fragments):
        fragment = state.fragments[game, index]
        has_room &= _is_clear(fragment, x, y, radius + fragment.radius)
    for index in range(state.games[game].viruses):
        has_room &= _is_clear(state.viruses[game, index], x, y, radius + radius)
    return has_room


@kernel
def _is_clear(body: Record, x: float, y: float, reach: float) -> bool:
    dx, dy = body.x - x, body.y - y
    return dx * dx + dy * dy >= reach * reach
