"""The arrays that hold Agario games, and the rules' fixed numbers."""

import math
from typing import NamedTuple

import numpy as np

from envs.agario.config import CONTEST_RANGES, MAX_FRAGMENTS, Config
from envs.core.kernel import Array, record
from envs.core.stored import stored_as

START_MASS = 40.0
START_RADIUS = 2 * math.sqrt(START_MASS)
FOOD_RADIUS = 2.5
EJECTION_RADIUS, EJECTION_MASS = 4.0, 15.0
VIRUS_MASS = 40.0
EJECT_ABOVE, SPLIT_ABOVE, BURST_FROM = 40.0, 120.0, 120.0
"""Masses."""
THROW_SPEED, SPLIT_SPEED = 8.0, 9.0
"""Of an ejection, a new virus or the pieces of a burst; of the new half of a split."""
EATING_RATIO = 1.2
FOOD_POINTS, BURST_POINTS, FRAGMENT_POINTS, LAST_FRAGMENT_POINTS = 1, 2, 10, 100

SET = 4
"""Objects appear in mirrored sets of this many."""
FIRST_FOOD_SETS, FOOD_SETS, FOOD_PERIOD, FOOD_LIMIT = 4, 2, 40, 2000
VIRUS_PERIOD, VIRUS_LIMIT = 1200, 20
MAX_FOOD = FOOD_LIMIT - 1 + FOOD_SETS * SET

ROOM = 128
"""The ejections, and the viruses, that a state holds for each slot."""
CELLS = 32
"""Along each side of the grid that finds food by place."""
WORD = 48
"""Food slots that one word marks. One more word marks these words, and no sign bit is used."""
_FOOD_SLOTS = WORD * WORD  # enough beyond the limit that the list is seldom packed
NONE = -1

# What a command does besides steering. With `COAST` there is no command, and so no steering either.
MOVE, SPLIT, EJECT, COAST = range(4)

RULES = record(
    width=np.float64,
    height=np.float64,
    ticks=np.int64,
    turn_ticks=np.int64,
    food_mass=np.float64,
    max_fragments=np.int64,
    fusion_ticks=np.int64,
    virus_radius=np.float64,
    virus_split_mass=np.float64,
    viscosity=np.float64,
    inertia_factor=np.float64,
    speed_factor=np.float64,
    cells_across=np.float64,  # for each unit of length
    cells_down=np.float64,
    span=np.float64,  # the least power of two that no side exceeds
)
GAME = record(
    tick=np.int64,
    next_id=np.int64,
    fragments=np.int64,  # this and the next two: the lengths of the lists
    ejections=np.int64,
    viruses=np.int64,
    food=np.int64,  # uneaten
    food_slots=np.int64,  # in use, by eaten food too
    unrest=np.int64,  # above 0 while some virus may have moved, appeared or fed since all were last checked
    twisted=np.int64,  # the generator's next word
    death_bonus=np.float64,
    loss_bonus=np.float64,
    over=np.bool_,
    is_forecast=np.bool_,  # a bot's: motion is not rounded through an angle, which costs most of a tick
)
PLAYER = record(
    score=np.int64,
    before=np.int64,  # the score a turn earlier
    losses=np.int64,  # fragments eaten in the last turn
    fragments=np.int64,
    x=np.float64,  # the target
    y=np.float64,
    command=np.int64,
    left=np.float64,  # a box around its fragments, while they eat
    right=np.float64,
    top=np.float64,
    bottom=np.float64,
)
# `cos` and `sin` are always those of `angle`.
_MOTION = dict.fromkeys(("x", "y", "speed", "angle", "cos", "sin"), np.float64)
FRAGMENT = record(
    **_MOTION,
    mass=np.float64,
    radius=np.float64,
    top_speed=np.float64,
    weighed=np.float64,  # the mass from which the radius and the top speed were last worked out
    owner=np.int32,
    number=np.int32,
    timer=np.int32,
    flying=np.bool_,
)
EJECTION = record(**_MOTION, id=np.int32, owner=np.int32, moved=np.bool_)
VIRUS = record(**_MOTION, mass=np.float64, feed_angle=np.float64, id=np.int32)
FOOD = record(x=np.float64, y=np.float64, id=np.int32, next=np.int32)
"""`id` is `NONE` once it is eaten, and `next` is the slot of another food in its cell."""

_PLACE = dict.fromkeys(("x", "y"), np.float64)
CIRCLE = record(**_PLACE, radius=np.float64)
COUNTS = record(**dict.fromkeys(("tick", "own", "enemies", "food", "ejections", "viruses"), np.int64))
OWN = record(
    **_PLACE,
    mass=np.float64,
    radius=np.float64,
    vx=np.float64,
    vy=np.float64,
    number=np.int32,
    timer=np.int32,
)
ENEMY = record(**_PLACE, mass=np.float64, radius=np.float64, owner=np.int32, number=np.int32)
SEEN_FOOD = record(**_PLACE)
SEEN_EJECTION = record(**_PLACE, id=np.int32, owner=np.int32)
SEEN_VIRUS = record(**_PLACE, mass=np.float64, id=np.int32)


class Sight(NamedTuple):
    """What the contest's messages tell, in their order. Players count from 0.

    All but `rules` and `seen_viruses` are by game and player, and an agent reads only its own player's part.
    """

    rules: Array
    counts: Array
    """The lengths of the lists below, and the tick, which a bot knows by counting messages."""
    own: Array
    enemies: Array
    seen_food: Array
    seen_ejections: Array
    seen_viruses: Array


@stored_as(
    "rules counts own enemies seen_food seen_ejections seen_viruses games players fragments members "
    "ejections viruses food cells bits eyes ranges twister"
)
class State(NamedTuple):
    """Each array's first axis is the game. The first seven are the `Sight`, and lists are in list order."""

    rules: Array
    counts: Array
    own: Array
    enemies: Array
    seen_food: Array
    seen_ejections: Array
    seen_viruses: Array
    games: Array
    players: Array
    fragments: Array
    members: Array
    """By player: the places of its fragments in the list. One more row is room for ranking them."""
    ejections: Array
    viruses: Array
    food: Array
    cells: Array
    """By row and column: the slot of one food there, where `bits` says that there is any."""
    bits: Array
    """See `envs.agario.rules.food`."""
    eyes: Array
    """Room for one player's circles of sight."""
    ranges: Array
    """For each of `CONTEST_RANGES`, the least and greatest value that a new game draws."""
    twister: Array


def food_to_come(ticks: int) -> int:
    return SET * (FIRST_FOOD_SETS + FOOD_SETS * (ticks // FOOD_PERIOD))


def new_state(config: Config, games: int, slots: int, food: int = 0) -> State:
    """`food` is room for more food than a game from its start can have."""
    players, room = config.players, ROOM * slots
    food = min(max(food, food_to_come(config.ticks)), _FOOD_SLOTS)
    state = State(
        rules=np.zeros(games, RULES),
        counts=np.zeros((games, players), COUNTS),
        own=np.zeros((games, players, MAX_FRAGMENTS), OWN),
        enemies=np.zeros((games, players, (players - 1) * MAX_FRAGMENTS), ENEMY),
        seen_food=np.zeros((games, players, min(food, MAX_FOOD)), SEEN_FOOD),
        seen_ejections=np.zeros((games, players, room), SEEN_EJECTION),
        seen_viruses=np.zeros((games, room), SEEN_VIRUS),
        games=np.zeros(games, GAME),
        players=np.zeros((games, players), PLAYER),
        fragments=np.zeros((games, players * MAX_FRAGMENTS), FRAGMENT),
        members=np.zeros((games, players + 1, MAX_FRAGMENTS), np.uint8),
        ejections=np.zeros((games, room), EJECTION),
        viruses=np.zeros((games, room), VIRUS),
        food=np.zeros((games, food), FOOD),
        cells=np.zeros((games, CELLS, CELLS), np.int16),
        bits=np.zeros((games, 2 * CELLS + -(-food // WORD)), np.int64),
        eyes=np.zeros((games, MAX_FRAGMENTS), CIRCLE),
        ranges=np.tile([config.range_of(name) for name in CONTEST_RANGES], (games, 1, 1)).astype(np.float64),
        twister=np.zeros((games, 312), np.uint64),
    )
    for name in ("width", "height", "ticks"):
        state.rules[name] = getattr(config, name)
    state.rules["turn_ticks"] = config.repeat
    for name in CONTEST_RANGES:
        state.rules[name] = config.range_of(name)[0]
    state.rules["cells_across"], state.rules["cells_down"] = CELLS / config.width, CELLS / config.height
    state.rules["span"] = 1 << (max(config.width, config.height) - 1).bit_length()
    state.games["death_bonus"], state.games["loss_bonus"] = config.death_bonus, config.loss_bonus
    return state


def sight(state: State) -> Sight:
    return Sight(*state[: len(Sight._fields)])


def lists(state: State, game: int) -> tuple[Array, Array, Array, Array]:
    """A game's fragments, ejections, viruses and food."""
    progress = state.games[game]
    food = state.food[game, : progress.food_slots]
    return (
        state.fragments[game, : progress.fragments],
        state.ejections[game, : progress.ejections],
        state.viruses[game, : progress.viruses],
        food[food["id"] != NONE],
    )
