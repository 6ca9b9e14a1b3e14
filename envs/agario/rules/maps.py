"""Where players, food and viruses appear. They come in sets of four, mirrored into the world's quarters."""

import math

from envs.agario.config import FOOD_LIMIT, FOOD_PERIOD, FOOD_RADIUS, FOOD_SETS, SET, START_MASS, START_RADIUS
from envs.agario.rules.bodies import append_fragment, append_virus, set_angle, set_mass, take_id
from envs.agario.rules.food import append_food, pack_food
from envs.agario.rules.mt19937 import draw
from envs.agario.state import State
from envs.core.kernel import Record, kernel, rare_kernel

PLAYERS, FOOD, VIRUSES = range(3)
VIRUS_PERIOD, VIRUS_LIMIT = 1200, 20


@kernel
def sets_due(progress: Record) -> tuple[int, int]:
    """Return how many sets of food and of viruses appear at the end of this tick."""
    food = progress.tick % FOOD_PERIOD == 0 and progress.food < FOOD_LIMIT
    viruses = progress.tick % VIRUS_PERIOD == 0 and progress.viruses < VIRUS_LIMIT
    return FOOD_SETS if food else 0, 1 if viruses else 0


@kernel
def spawn(state: State, game: int) -> None:
    """Add the food and the viruses that are due in this tick."""
    food, viruses = sets_due(state.games[game])
    if food or viruses:
        spawn_sets(state, game, FOOD, food)
        spawn_sets(state, game, VIRUSES, viruses)


@rare_kernel
def spawn_sets(state: State, game: int, kind: int, sets: int) -> None:
    """Add sets of `PLAYERS`, `FOOD` or `VIRUSES` at positions that the game's RNG draws."""
    rules, progress, words = state.rules[game], state.games[game], state.rng[game]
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
    """Place the four mirrored objects of the draw (i, j), clockwise from the top left."""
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
            set_angle(fragment, 0.0)
            set_mass(rules, fragment, START_MASS)


@kernel
def _has_room_for_virus(state: State, game: int, x: float, y: float) -> bool:
    radius, has_room = state.rules[game].virus_radius, True
    for fragment in state.fragments[game, : state.games[game].fragments]:
        has_room &= _is_clear(fragment, x, y, radius + fragment.radius)
    for index in range(state.games[game].viruses):
        has_room &= _is_clear(state.viruses[game, index], x, y, radius + radius)
    return has_room


@kernel
def _is_clear(body: Record, x: float, y: float, reach: float) -> bool:
    dx, dy = body.x - x, body.y - y
    return dx * dx + dy * dy >= reach * reach
