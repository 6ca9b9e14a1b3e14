"""The arrays that hold Ants games."""

import math
from typing import NamedTuple

import numpy as np

from envs.ants import bits, symmetry
from envs.ants.config import Config
from envs.ants.fixed_map import ANT, ANT_ON_HILL, MAX_HILLS
from envs.core.grid import paths
from envs.core.kernel import Array, record
from envs.core.stored import stored_as

STAY = 4
"""The order after the four directions of `envs.core.grid`."""
STEP_X, STEP_Y = np.array([0, 0, 1, -1, 0]), np.array([-1, 1, 0, 0, 0])

# An ant's slot. A dead ant stays until the next turn begins.
FREE, ALIVE, DEAD = range(3)

# A player's standing, and the reason for a game's end, as the contest words them.
STATUSES = ("survived", "eliminated", "timeout", "crashed", "invalid")
SURVIVED, ELIMINATED, TIMEOUT, CRASHED, INVALID = range(5)
REASONS = (
    *("", "extermination", "lone survivor", "food not being gathered"),
    *("ants not razing hills", "rank stabilized", "turn limit reached"),
)
UNDER_WAY, EXTERMINATION, LONE_SURVIVOR, FOOD_LEADS, ANTS_LEAD, RANKS_STABLE, TURN_LIMIT = range(7)

# The bit boards of a game are the first three, and those of a player's sight all seven.
WATER, FOOD, ANTS = BOARDS = range(3)
ENEMIES, FRIENDS, VISIBLE, EXPLORED, BOOKED = range(2, 7)
LAYERS = 7

GENERATORS = ("random_walk", "maze", "cell_maze", "mixed")
RANDOM_WALK, MAZE, CELL_MAZE, MIXED, FIXED_MAP = range(5)

DECK, WAITING = range(2)

NOBODY, THE_FOOD = -1, -2
DRAWN = -1

RULES = record(
    rows=np.int64,
    cols=np.int64,
    turn_limit=np.int32,
    viewradius2=np.int32,
    attackradius2=np.int32,
    spawnradius2=np.int32,
)
COLONY = record(
    turn=np.int32,  # turns played
    ants=np.int32,  # alive
    slots=np.int32,  # one more than the last slot that is not free
    enemies=np.int32,  # the first of its sightings
    dead=np.int32,  # the sightings after those
    hills=np.int32,  # that it has ever seen
    met=np.int32,  # other players
)
ANT_SLOT = record(id=np.int32, x=np.int32, y=np.int32, status=np.int8, order=np.int8)
SIGHTING = record(x=np.int32, y=np.int32, owner=np.int8)
KNOWN_HILL = record(x=np.int32, y=np.int32, owner=np.int8, standing=np.bool_)

SETTINGS = record(
    cutoff_percent=np.float64,
    food_bonus=np.float64,
    kill_bonus=np.float64,
    defence_bonus=np.float64,
    loss_penalty=np.float64,
    cutoff_turn=np.int32,
    food_rate=np.int32,  # these four may be DRAWN
    food_turn=np.int32,
    food_start=np.int32,
    food_visible=np.int32,
    attack_reach=np.int32,  # in rows or columns
    attack_cells=np.int32,  # the first of the offsets
    generator=np.int32,
    hills=np.int32,  # for each player of a generated map
    shifts=np.int32,  # the first of the symmetries
    food=np.bool_,
    staged=np.bool_,
)
GAME = record(
    key=np.uint64,
    draws=np.int64,
    credit=np.int64,
    turn=np.int32,
    food_rate=np.int32,
    food_turn=np.int32,
    food_start=np.int32,
    food_visible=np.int32,
    food=np.int32,  # on the board
    hills=np.int32,
    symmetry=np.int32,
    cards=np.int32,  # in the main deck
    top=np.int32,  # the place of its card that lies face up
    starting_cards=np.int32,
    waiting=np.int32,  # cells where food is due
    leader=np.int32,
    lead_turns=np.int32,
    deaths=np.int32,  # in this turn
    deaths_on_hills=np.int32,  # a bit for each player on whose hill an ant has died in this turn
    slots_needed=np.int32,
    script_at=np.int32,
    scripted=np.bool_,  # cards come from the script, and the hills' luck is given
    reason=np.int8,
)
PLAYER = record(
    share=np.float64,  # of the last turn's change in score, for each ant that acted
    score=np.int64,  # without the bonus
    bonus=np.int64,
    hive=np.int64,
    hills=np.int32,  # standing
    births=np.int32,
    last_turn=np.int32,  # that it was asked to play
    met_alive=np.int32,  # the players that it had met before it last looked at hills and dead ants
    unclaimed=np.int32,  # during a turn: its score that no ant earned
    acting=np.int32,  # its ants when the last turn began
    status=np.int8,
    silent=np.bool_,  # it gave no answer for the next turn
)
EVENTS = record(
    food=np.float32,  # its shares in the last turn
    kills=np.float32,
    enemies=np.int16,
    step=np.int8,
    acted=np.bool_,
    doomed=np.bool_,
    razed=np.bool_,
)
CELL = record(
    waiting=np.int32,  # food that is due
    slot=np.uint16,  # of its ant
    owner=np.int8,  # of its ant
    ants=np.int8,  # more than one only between moves and collisions
    hill=np.int8,  # an index, or NOBODY
    glyph=np.uint8,  # in the starting map
)
HILL = record(
    x=np.int32,
    y=np.int32,
    touched=np.int32,
    tie_break=np.int32,  # the lower spawns first among equals
    owner=np.int8,
    razed=np.bool_,
    charged=np.bool_,
)
PLACEMENT = record(dy=np.int64, dx=np.int64, orientation=np.int64)
OFFSET = record(dx=np.int64, dy=np.int64)


class Sight(NamedTuple):
    """What players may know: by game and, after `rules`, player. No player's part has what its fog hides.

    Owners are in the player's own numbering: 0 is itself, and the others count from 1 as it meets them.
    """

    rules: Array
    colonies: Array
    ants: Array
    """Its own, by slot."""
    layers: Array
    """Bit boards. WATER and FOOD are as last seen, and BOOKED is where its orders so far lead."""
    sightings: Array
    """The visible enemies, then the dead that it is told of, each in reading order."""
    known_hills: Array
    """As last seen, in the order of discovery."""


@stored_as(
    "rules colonies ants layers sightings known_hills terms games players deeds numbers cells "
    "boards hills symmetries piles script vision offsets neighbours"
)
class State(NamedTuple):
    """Each array's first axis is the game. The first six are the `Sight`."""

    rules: Array
    colonies: Array
    ants: Array
    layers: Array
    sightings: Array
    known_hills: Array
    settings: Array
    games: Array
    players: Array
    events: Array
    """By player and slot."""
    numbers: Array
    """By player and other player: the number that the first gave the second, or NOBODY."""
    cells: Array
    """By y and x."""
    boards: Array
    hills: Array
    """In reading order."""
    symmetries: Array
    """By choice and player."""
    piles: Array
    """Cell numbers: the main DECK, in which a food set is its first cell, and the cells with WAITING food."""
    script: Array
    """The cards that a scripted game turns up next."""
    vision: Array
    offsets: Array
    """To the cells in an ant's battle range, then to those in its gathering range."""
    neighbours: Array


def sight(state: State) -> Sight:
    return Sight(*state[: len(Sight._fields)])


def hills_of(state: State, game: int) -> Array:
    """Return the `HILL` records of one game's hills, razed or not."""
    return state.hills[game, : state.games[game].hills]


def new_state(config: Config, games: int, slots: int) -> State:
    (rows, columns), players, fixed_map = config.shape, config.players, config.fixed_map
    hills = players * config.hills if fixed_map is None else len(fixed_map.hills) or MAX_HILLS
    shifts, others = symmetry.for_generators(rows, columns, players) if fixed_map is None else ([], [])
    choices = list(symmetry.of_map(fixed_map)) if fixed_map is not None and config.food else shifts + others
    attack, gather = (ring(radius2, rows, columns) for radius2 in (config.attackradius2, config.spawnradius2))
    derived = {
        "rows": rows,
        "cols": columns,
        "turn_limit": config.turn_limit,
        "attack_reach": math.isqrt(config.attackradius2),
        "attack_cells": len(attack),
        "generator": GENERATORS.index(config.maps) if fixed_map is None else FIXED_MAP,
        "shifts": len(shifts),
    }

    def each_game(array: Array) -> Array:
        return array[None].repeat(games, axis=0)

    def filled(kind: np.dtype) -> Array:
        values = (derived[name] if name in derived else getattr(config, name) for name in kind.names or ())
        return each_game(np.array(tuple(DRAWN if value is None else value for value in values), kind))

    state = State(
        rules=filled(RULES),
        colonies=np.zeros((games, players), COLONY),
        ants=np.zeros((games, players, slots), ANT_SLOT),
        layers=np.zeros((games, players, LAYERS, rows, bits.words(columns)), np.uint64),
        sightings=np.zeros((games, players, players * slots), SIGHTING),
        known_hills=np.zeros((games, players, hills), KNOWN_HILL),
        settings=filled(SETTINGS),
        games=np.zeros(games, GAME),
        players=np.zeros((games, players), PLAYER),
        events=np.zeros((games, players, slots), EVENTS),
        numbers=each_game(np.eye(players, dtype=np.int8) + NOBODY),
        cells=np.zeros((games, rows, columns), CELL),
        boards=np.zeros((games, len(BOARDS), rows, bits.words(columns)), np.uint64),
        hills=np.zeros((games, hills), HILL),
        symmetries=each_game(np.array(choices, np.int64).reshape(-1, players, 3).view(PLACEMENT)[..., 0]),
        piles=np.zeros((games, 2, rows * columns), np.int32),
        script=np.zeros((games, 0), np.int32),
        vision=each_game(bits.disc(config.viewradius2)),
        offsets=each_game(np.concatenate([attack, gather])),
        neighbours=each_game(paths.neighbours(columns, rows, wraps=True)),
    )
    state.games["slots_needed"] = config.hills
    if fixed_map is not None:
        state.cells["glyph"] = fixed_map.glyphs
        owners = np.append(fixed_map.owners(ANT, ANT_ON_HILL), [owner for *_, owner in fixed_map.hills])
        state.games["slots_needed"] = max(1, *(np.sum(owners == player) for player in range(players)))
    return state


def ring(radius2: int, rows: int, columns: int) -> Array:
    """The offsets to the other cells within a squared distance, each cell once however small the map."""
    y, x = np.mgrid[-((rows - 1) // 2) : rows // 2 + 1, -((columns - 1) // 2) : columns // 2 + 1]
    within = (x * x + y * y <= radius2) & ((x != 0) | (y != 0))
    return np.array(list(zip(x[within], y[within], strict=True)), OFFSET)
