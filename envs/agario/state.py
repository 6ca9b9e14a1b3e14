"""The arrays that hold a batch of Agario games."""

from typing import NamedTuple

import numpy as np

from envs.agario.config import CONTEST_RANGES, MAX_FOOD, MAX_FRAGMENTS, Config, food_to_come
from envs.core.kernel import Array, record
from envs.core.stored import stored_as

OBJECTS_PER_SLOT = 128
"""A state has room for this many ejections, and as many viruses, for each slot that the batch asks for."""
CELLS = 32
"""The number of cells along each side of the grid that finds food by position."""
WORD = 48
"""The food slots that one int64 has a bit for. One more int64 has a bit for each of those words."""
_FOOD_SLOTS = WORD * WORD  # enough beyond the limit that the list is seldom packed
NONE = -1

MOVE, SPLIT, EJECT, COAST = range(4)
"""What a command does besides steering. `COAST` stands for no command, so it does not steer either."""

RULES = record(
    width=np.float64,  # the width of the world
    height=np.float64,  # the height of the world
    ticks=np.int64,  # the tick limit
    turn_ticks=np.int64,  # the ticks in a turn, which is the setting `repeat`
    food_mass=np.float64,  # the mass of one food
    max_fragments=np.int64,  # the most fragments of one player
    fusion_ticks=np.int64,  # the ticks before the pieces of a split or a burst can merge
    virus_radius=np.float64,  # the radius of every virus
    virus_split_mass=np.float64,  # the mass above which a virus throws off a new one
    viscosity=np.float64,  # the speed lost in a tick of free flight
    inertia_factor=np.float64,  # how quickly a fragment follows its steering
    speed_factor=np.float64,  # the top speed times the square root of the mass
    cells_across=np.float64,  # the columns of the food grid for each unit of length
    cells_down=np.float64,  # the rows of the food grid for each unit of length
    span=np.float64,  # the unit of continuous actions: the least power of two that no side exceeds
)
GAME = record(
    tick=np.int64,  # the ticks played
    next_id=np.int64,  # the id of the next object to appear
    fragments=np.int64,  # the number of fragments of all players
    ejections=np.int64,  # the number of ejections
    viruses=np.int64,  # the number of viruses
    food=np.int64,  # the number of uneaten food
    food_slots=np.int64,  # the food slots in use, counting those of eaten food
    virus_checks=np.int64,  # the ticks for which every virus must still be checked, after one has changed
    rng_index=np.int64,  # the index of the RNG's next word
    death_bonus=np.float64,  # the setting of this name
    loss_bonus=np.float64,  # the setting of this name
    over=np.bool_,  # whether the game has ended
    is_forecast=np.bool_,  # true in a bot's simulation, which skips the slow rounding through an angle
)
PLAYER = record(
    score=np.int64,  # the points so far
    last_score=np.int64,  # the score a turn earlier
    losses=np.int64,  # its fragments that were eaten in the last turn
    fragments=np.int64,  # the number of its fragments
    x=np.float64,  # the x of its target
    y=np.float64,  # the y of its target
    command=np.int64,  # `MOVE`, `SPLIT`, `EJECT` or `COAST`
    left=np.float64,  # the left edge of a box around its fragments, which speeds up eating
    right=np.float64,  # the right edge of that box
    top=np.float64,  # the top edge of that box
    bottom=np.float64,  # the bottom edge of that box
)
FRAGMENT = record(
    x=np.float64,  # its centre's distance from the left wall
    y=np.float64,  # its centre's distance from the top wall
    speed=np.float64,  # the distance that it moves in a tick
    angle=np.float64,  # its direction, in radians clockwise from east
    cos=np.float64,  # the cosine of `angle`
    sin=np.float64,  # the sine of `angle`
    mass=np.float64,  # its mass
    radius=np.float64,  # its radius
    top_speed=np.float64,  # the most that its speed can be outside free flight
    weighed=np.float64,  # the mass from which `radius` and `top_speed` were last worked out
    owner=np.int32,  # its player
    number=np.int32,  # its number among its player's fragments, or 0 if it is the only one
    timer=np.int32,  # the ticks until it can merge
    flying=np.bool_,  # whether it is in free flight after a split or a burst
)
EJECTION = record(
    x=np.float64,  # its centre's distance from the left wall
    y=np.float64,  # its centre's distance from the top wall
    speed=np.float64,  # the distance that it moves in a tick
    angle=np.float64,  # its direction, in radians clockwise from east
    cos=np.float64,  # the cosine of `angle`
    sin=np.float64,  # the sine of `angle`
    id=np.int32,  # its id, which no other object of the game has
    owner=np.int32,  # the player that ejected it
    moved=np.bool_,  # whether it moved or appeared in the last tick
)
VIRUS = record(
    x=np.float64,  # its centre's distance from the left wall
    y=np.float64,  # its centre's distance from the top wall
    speed=np.float64,  # the distance that it moves in a tick
    angle=np.float64,  # its direction, in radians clockwise from east
    cos=np.float64,  # the cosine of `angle`
    sin=np.float64,  # the sine of `angle`
    mass=np.float64,  # its mass, which grows as it eats ejections
    feed_angle=np.float64,  # the direction of the last ejection that it ate, in which a new virus flies
    id=np.int32,  # its id, which no other object of the game has
)
FOOD = record(
    x=np.float64,  # its distance from the left wall
    y=np.float64,  # its distance from the top wall
    id=np.int32,  # its id, or `NONE` once it is eaten
    next=np.int32,  # the slot of the next food in its cell, or `NONE`
)
CIRCLE = record(
    x=np.float64,  # its centre's distance from the left wall
    y=np.float64,  # its centre's distance from the top wall
    radius=np.float64,  # its radius
)
COUNTS = record(
    tick=np.int64,  # the ticks played, which a contest bot knows by counting messages
    own=np.int64,  # the entries of `own` that are in use
    enemies=np.int64,  # the entries of `enemies` that are in use
    food=np.int64,  # the entries of `seen_food` that are in use
    ejections=np.int64,  # the entries of `seen_ejections` that are in use
    viruses=np.int64,  # the entries of `seen_viruses` that are in use
)
OWN = record(
    x=np.float64,  # its centre's distance from the left wall
    y=np.float64,  # its centre's distance from the top wall
    mass=np.float64,  # its mass
    radius=np.float64,  # its radius
    vx=np.float64,  # its velocity to the right, for each tick
    vy=np.float64,  # its velocity downwards, for each tick
    number=np.int32,  # its number among the player's fragments, or 0 if it is the only one
    timer=np.int32,  # the ticks until it can merge
)
ENEMY = record(
    x=np.float64,  # its centre's distance from the left wall
    y=np.float64,  # its centre's distance from the top wall
    mass=np.float64,  # its mass
    radius=np.float64,  # its radius
    owner=np.int32,  # its player
    number=np.int32,  # its number among its player's fragments, or 0 if it is the only one
)
SEEN_FOOD = record(
    x=np.float64,  # its distance from the left wall
    y=np.float64,  # its distance from the top wall
)
SEEN_EJECTION = record(
    x=np.float64,  # its centre's distance from the left wall
    y=np.float64,  # its centre's distance from the top wall
    id=np.int32,  # its id, which no other object of the game has
    owner=np.int32,  # the player that ejected it
)
SEEN_VIRUS = record(
    x=np.float64,  # its centre's distance from the left wall
    y=np.float64,  # its centre's distance from the top wall
    mass=np.float64,  # its mass
    id=np.int32,  # its id, which no other object of the game has
)


class Sight(NamedTuple):
    """What the contest's messages tell each player, in the messages' order.

    Players count from 0, and an agent reads only its own player's part. `counts` says how many entries of
    each list are in use. The axes called `food` and `objects` are as long as the game needs.
    """

    rules: Array
    """Shape (games,), dtype `RULES`: each game's constants."""
    counts: Array
    """Shape (games, players), dtype `COUNTS`: the tick, and the lengths of the five lists that follow."""
    own: Array
    """Shape (games, players, 16), dtype `OWN`: the player's own fragments."""
    enemies: Array
    """Shape (games, players, 16 * (players - 1)), dtype `ENEMY`: the enemies' fragments in its sight."""
    seen_food: Array
    """Shape (games, players, food), dtype `SEEN_FOOD`: the food in its sight."""
    seen_ejections: Array
    """Shape (games, players, objects), dtype `SEEN_EJECTION`: the ejections in its sight."""
    seen_viruses: Array
    """Shape (games, objects), dtype `SEEN_VIRUS`: all viruses, since every player sees them."""


@stored_as(
    "rules counts own enemies seen_food seen_ejections seen_viruses games players fragments members "
    "ejections viruses food cells bits eyes ranges twister"
)
class State(NamedTuple):
    """All the arrays of a batch of games. The first seven are the `Sight`.

    Lists keep the order that the original engine gives them, since that order decides ties.
    """

    rules: Array
    """Shape (games,), dtype `RULES`: each game's constants."""
    counts: Array
    """Shape (games, players), dtype `COUNTS`: the tick, and the lengths of the five lists that follow."""
    own: Array
    """Shape (games, players, 16), dtype `OWN`: the player's own fragments."""
    enemies: Array
    """Shape (games, players, 16 * (players - 1)), dtype `ENEMY`: the enemies' fragments in its sight."""
    seen_food: Array
    """Shape (games, players, food), dtype `SEEN_FOOD`: the food in its sight."""
    seen_ejections: Array
    """Shape (games, players, objects), dtype `SEEN_EJECTION`: the ejections in its sight."""
    seen_viruses: Array
    """Shape (games, objects), dtype `SEEN_VIRUS`: all viruses, since every player sees them."""
    games: Array
    """Shape (games,), dtype `GAME`: the tick, and the lengths of the lists below."""
    players: Array
    """Shape (games, players), dtype `PLAYER`: each player's score and command."""
    fragments: Array
    """Shape (games, 16 * players), dtype `FRAGMENT`: the fragments of all players."""
    members: Array
    """Shape (games, players + 1, 16), uint8: each player's indices into `fragments`, and a scratch row."""
    ejections: Array
    """Shape (games, objects), dtype `EJECTION`: the mass that players have ejected."""
    viruses: Array
    """Shape (games, objects), dtype `VIRUS`: the viruses."""
    food: Array
    """Shape (games, food slots), dtype `FOOD`: the food. Eaten food keeps its slot until room runs out."""
    cells: Array
    """Shape (games, 32, 32), int16: the slot of the first food in each grid cell that `bits` marks."""
    bits: Array
    """Shape (games, words), int64: a word for each grid row that marks its cells with food, then scratch."""
    circles: Array
    """Shape (games, 16), dtype `CIRCLE`: scratch for one player's circles of sight."""
    ranges: Array
    """Shape (games, 8, 2), float64: the least and the greatest value to draw for each of `CONTEST_RANGES`."""
    rng: Array
    """Shape (games, 312), uint64: the state of the game's MT19937 generator."""


def new_state(config: Config, games: int, slots: int, food: int = 0) -> State:
    """Allocate games that have not started yet.

    Args:
        config: The settings of all games.
        games: The number of games.
        slots: The room for ejections and for viruses, in units of `OBJECTS_PER_SLOT`.
        food: The least number of food slots, for a position with more food than a new game can reach.
    """
    players, objects = config.players, OBJECTS_PER_SLOT * slots
    food = min(max(food, food_to_come(config.ticks)), _FOOD_SLOTS)
    state = State(
        rules=np.zeros(games, RULES),
        counts=np.zeros((games, players), COUNTS),
        own=np.zeros((games, players, MAX_FRAGMENTS), OWN),
        enemies=np.zeros((games, players, (players - 1) * MAX_FRAGMENTS), ENEMY),
        seen_food=np.zeros((games, players, min(food, MAX_FOOD)), SEEN_FOOD),
        seen_ejections=np.zeros((games, players, objects), SEEN_EJECTION),
        seen_viruses=np.zeros((games, objects), SEEN_VIRUS),
        games=np.zeros(games, GAME),
        players=np.zeros((games, players), PLAYER),
        fragments=np.zeros((games, players * MAX_FRAGMENTS), FRAGMENT),
        members=np.zeros((games, players + 1, MAX_FRAGMENTS), np.uint8),
        ejections=np.zeros((games, objects), EJECTION),
        viruses=np.zeros((games, objects), VIRUS),
        food=np.zeros((games, food), FOOD),
        cells=np.zeros((games, CELLS, CELLS), np.int16),
        bits=np.zeros((games, 2 * CELLS + -(-food // WORD)), np.int64),
        circles=np.zeros((games, MAX_FRAGMENTS), CIRCLE),
        ranges=np.tile([config.range_of(name) for name in CONTEST_RANGES], (games, 1, 1)).astype(np.float64),
        rng=np.zeros((games, 312), np.uint64),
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
    """Return the records of a game's fragments, ejections, viruses and uneaten food."""
    progress = state.games[game]
    food = state.food[game, : progress.food_slots]
    return (
        state.fragments[game, : progress.fragments],
        state.ejections[game, : progress.ejections],
        state.viruses[game, : progress.viruses],
        food[food["id"] != NONE],
    )
