"""The arrays that hold a batch of Ants games, and the part of them that players may see.

A cell is given either as x (the column) and y (the row), or as the cell number `y * cols + x`.
"""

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
"""The order to stay. Orders 0 to 3 are the four directions of `envs.core.grid`."""
STEP_X, STEP_Y = np.array([0, 0, 1, -1, 0]), np.array([-1, 1, 0, 0, 0])

# The status of an ant's slot. A dead ant keeps its slot until the next turn begins.
FREE, ALIVE, DEAD = range(3)

# A player's status and the reason for a game's end, in the contest's words.
STATUSES = ("survived", "eliminated", "timeout", "crashed", "invalid")
SURVIVED, ELIMINATED, TIMEOUT, CRASHED, INVALID = range(5)
REASONS = (
    *("", "extermination", "lone survivor", "food not being gathered"),
    *("ants not razing hills", "rank stabilized", "turn limit reached"),
)
UNDER_WAY, EXTERMINATION, LONE_SURVIVOR, FOOD_LEADS, ANTS_LEAD, RANKS_STABLE, TURN_LIMIT = range(7)

# The bit boards of `State.boards`, and those of `Sight.layers`, which also begin with WATER and FOOD.
WATER, FOOD, ANTS = BOARDS = range(3)
ENEMIES, FRIENDS, VISIBLE, EXPLORED, BOOKED = range(2, 7)
LAYERS = 7

GENERATORS = ("random_walk", "maze", "cell_maze", "mixed")
RANDOM_WALK, MAZE, CELL_MAZE, MIXED, FIXED_MAP = range(5)

DECK, WAITING = range(2)  # the lists in `State.piles`

NOBODY, THE_FOOD = -1, -2
DRAWN = -1
"""The value of a food setting that each game draws for itself."""

RULES = record(
    rows=np.int64,  # the height of the map
    cols=np.int64,  # the width of the map
    turn_limit=np.int32,  # the last turn of the game
    viewradius2=np.int32,  # the squared distance within which an ant sees
    attackradius2=np.int32,  # the squared distance within which ants fight
    spawnradius2=np.int32,  # the squared distance within which an ant gathers food
)
COLONY = record(
    turn=np.int32,  # the number of turns played
    ants=np.int32,  # the number of the player's living ants
    slots=np.int32,  # one more than the last of its slots that is not free
    enemies=np.int32,  # the number of enemies that it sees, which come first in its `sightings`
    dead=np.int32,  # the number of dead ants that it is told of, which follow the enemies
    hills=np.int32,  # the number of hills that it has ever seen, which fill `known_hills`
    met=np.int32,  # the number of other players that it has met
)
ANT_SLOT = record(
    id=np.int32,  # the ant's unit id, which is never used again in the game
    x=np.int32,  # its column
    y=np.int32,  # its row
    status=np.int8,  # FREE (0) if the slot has no ant, ALIVE (1), or DEAD (2) if it died in the last turn
    order=np.int8,  # the action that it has been given for the next turn, or STAY
)
SIGHTING = record(
    x=np.int32,  # the ant's column
    y=np.int32,  # its row
    owner=np.int8,  # its player, in the numbering of the player who sees it
)
KNOWN_HILL = record(
    x=np.int32,  # the hill's column
    y=np.int32,  # its row
    owner=np.int8,  # its player, in the numbering of the player who saw it
    standing=np.bool_,  # whether it had not been razed when it was last seen
)

SETTINGS = record(
    cutoff_percent=np.float64,  # the share of all ants and food that counts as domination
    food_bonus=np.float64,  # the training bonus for a food
    kill_bonus=np.float64,  # the training bonus for a kill
    defence_bonus=np.float64,  # the further bonus for a kill on an own hill
    loss_penalty=np.float64,  # the training penalty for an ant that dies
    cutoff_turn=np.int32,  # the turns of domination that end a game
    food_rate=np.int32,  # the setting of this name, or DRAWN (-1) if each game draws it
    food_turn=np.int32,  # the setting of this name, or DRAWN
    food_start=np.int32,  # the setting of this name, or DRAWN
    food_visible=np.int32,  # the setting of this name, or DRAWN
    attack_reach=np.int32,  # how many rows or columns away a battle can reach
    attack_cells=np.int32,  # the number of cells in battle range, which come first in `offsets`
    generator=np.int32,  # an index into GENERATORS, or FIXED_MAP
    hills=np.int32,  # the hills of each player on a generated map
    shifts=np.int32,  # the number of symmetries that only shift, which come first in `symmetries`
    food=np.bool_,  # whether new food appears
    staged=np.bool_,  # whether the game starts from the ants and food of its map
)
GAME = record(
    key=np.uint64,  # the key of the game's random numbers
    draws=np.int64,  # how many random numbers it has drawn
    credit=np.int64,  # the food that has been allotted and not yet dealt, times `food_turn`
    turn=np.int32,  # the number of turns played
    food_rate=np.int32,  # the food allotted to each player in `food_turn` turns, in this game
    food_turn=np.int32,  # the turns in which that food is allotted
    food_start=np.int32,  # the land cells for each starting food
    food_visible=np.int32,  # the starting food in sight of each player's hills
    food=np.int32,  # the amount of food on the map
    hills=np.int32,  # the number of hills, razed or not
    symmetry=np.int32,  # the index in `symmetries` of the symmetry under which food is dealt
    cards=np.int32,  # the number of food sets in the main deck
    top=np.int32,  # the index in the deck of the set that will be dealt next
    starting_cards=np.int32,  # the number of food sets in sight of the hills
    waiting=np.int32,  # the number of cells on which food is waiting to land
    leader=np.int32,  # the player who dominates the game, THE_FOOD (-2) or NOBODY (-1)
    lead_turns=np.int32,  # for how many turns the leader has dominated it
    deaths=np.int32,  # the number of ants that died in the last turn
    deaths_on_hills=np.int32,  # a bit for each player on whose hill an ant died in the last turn
    slots_needed=np.int32,  # how many slots a player may need in the next turn
    script_at=np.int32,  # the index of the next card in `script`
    scripted=np.bool_,  # whether recorded draws take the place of random numbers
    reason=np.int8,  # why the game ended, as an index into REASONS, or UNDER_WAY (0)
)
PLAYER = record(
    share=np.float64,  # each acting ant's share of the last change in score that no ant earned
    score=np.int64,  # the player's score without the closing bonus
    bonus=np.int64,  # the closing bonus of a game that ends with a lone survivor
    hive=np.int64,  # the food that it has gathered and not yet turned into ants
    hills=np.int32,  # the number of its hills that stand
    births=np.int32,  # the number of ants that it has ever had
    last_turn=np.int32,  # the last turn that it was asked to play
    met_alive=np.int32,  # the players that it had met before it last looked at hills and dead ants
    unclaimed=np.int32,  # its score before the last turn, plus what its ants earned by razing in it
    acting=np.int32,  # the number of ants that it had when the last turn began
    status=np.int8,  # an index into STATUSES, which is SURVIVED (0) while it plays
    silent=np.bool_,  # whether its bot has failed to answer
)
EVENTS = record(
    food=np.float32,  # the ant's share of the food that was gathered in the last turn
    kills=np.float32,  # its share of the enemies that died in battle
    enemies=np.int16,  # the number of enemies that were in its battle range
    step=np.int8,  # the move that it made
    acted=np.bool_,  # whether it was alive when the turn began
    doomed=np.bool_,  # whether it lost its battle
    razed=np.bool_,  # whether it razed a hill
)
CELL = record(
    waiting=np.int32,  # the amount of food that is waiting to land here
    slot=np.uint16,  # the slot of the ant here, if there is one
    owner=np.int8,  # the player of that ant
    ants=np.int8,  # the number of ants here, which exceeds 1 only between the moves and the collisions
    hill=np.int8,  # the index in `hills` of the hill here, or NOBODY (-1)
    glyph=np.uint8,  # the cell's symbol in the starting map
)
HILL = record(
    x=np.int32,  # the hill's column
    y=np.int32,  # its row
    touched=np.int32,  # the last turn in which an ant of its owner stood on it
    tie_break=np.int32,  # of two hills with the same `touched`, the one with the lower value spawns first
    owner=np.int8,  # its player
    razed=np.bool_,  # whether it has been razed
    charged=np.bool_,  # whether its owner has lost the point for it
)
PLACEMENT = record(
    dy=np.int64,  # the shift in rows, which follows the change of orientation
    dx=np.int64,  # the shift in columns
    orientation=np.int64,  # the bits FLIP_ROWS, FLIP_COLUMNS and TRANSPOSE of `symmetry.py`
)
OFFSET = record(
    dx=np.int64,  # the distance in columns
    dy=np.int64,  # the distance in rows
)


class Sight(NamedTuple):
    """What the players may know. A player's part holds nothing that its fog of war hides.

    Owners are given in each player's own numbering, as in the contest: 0 is the player itself, and the others
    count from 1 in the order in which it meets them.
    """

    rules: Array
    """`RULES` records of shape (games,): the size of the map, the turn limit and the ranges."""
    colonies: Array
    """`COLONY` records of shape (games, players): the counts that say how full the other arrays are."""
    ants: Array
    """`ANT_SLOT` records of shape (games, players, slots): each player's own ants."""
    layers: Array
    """uint64 bit boards of shape (games, players, 7, rows, words), which `bits.unpacked` turns into bools.

    The layers are `WATER` and `FOOD` as last seen, the visible `ENEMIES`, the player's own ants (`FRIENDS`),
    the cells that are `VISIBLE` now, those that have ever been `EXPLORED`, and those that the orders given so
    far in this turn lead to (`BOOKED`).
    """
    sightings: Array
    """`SIGHTING` records of shape (games, players, players * slots): the ants that a player is told of.

    The visible enemies come first and the ants that died in the last turn follow, each in reading order.
    """
    known_hills: Array
    """`KNOWN_HILL` records of shape (games, players, hills): the hills seen so far, in order of discovery."""


@stored_as(
    "rules colonies ants layers sightings known_hills terms games players deeds numbers cells "
    "boards hills symmetries piles script vision offsets neighbours"
)
class State(NamedTuple):
    """A batch of Ants games. The first six arrays are the `Sight`, and players may not read the others."""

    rules: Array
    """`RULES` records of shape (games,): the size of the map, the turn limit and the ranges."""
    colonies: Array
    """`COLONY` records of shape (games, players): the counts of what each player has and sees."""
    ants: Array
    """`ANT_SLOT` records of shape (games, players, slots): each player's ants."""
    layers: Array
    """uint64 bit boards of shape (games, players, 7, rows, words): what each player knows of the map."""
    sightings: Array
    """`SIGHTING` records of shape (games, players, players * slots): the enemies and the dead in sight."""
    known_hills: Array
    """`KNOWN_HILL` records of shape (games, players, hills): the hills that each player has seen."""
    settings: Array
    """`SETTINGS` records of shape (games,): the settings that players are not told."""
    games: Array
    """`GAME` records of shape (games,): the turn, the food supply and the progress towards the end."""
    players: Array
    """`PLAYER` records of shape (games, players): each player's score, hive and status."""
    events: Array
    """`EVENTS` records of shape (games, players, slots): what each ant did in the last turn."""
    numbers: Array
    """int8 of shape (games, players, players): the number that one player gave another, or -1 until then."""
    cells: Array
    """`CELL` records of shape (games, rows, cols): the ant and the hill on each cell."""
    boards: Array
    """uint64 bit boards of shape (games, 3, rows, words): the true `WATER`, `FOOD` and `ANTS`."""
    hills: Array
    """`HILL` records of shape (games, hills): all hills in reading order."""
    symmetries: Array
    """`PLACEMENT` records of shape (games, choices, players): the symmetries that a game can draw from.

    Each record carries player 0's part of the map to one player's.
    """
    piles: Array
    """int32 of shape (games, 2, rows * cols): two lists of cell numbers.

    `DECK` is the main deck of food sets, each named by its first cell. `WAITING` lists the cells on which
    food is waiting to land.
    """
    script: Array
    """int32 of shape (games, cards): the food sets that a scripted game draws next. Otherwise it is empty."""
    vision: Array
    """uint64 of shape (games, diameter): the disc of cells that an ant sees, with a word for each row."""
    offsets: Array
    """`OFFSET` records of shape (games, cells): the cells in battle range, then those in gathering range."""
    neighbours: Array
    """int32 of shape (games, rows * cols, 4): the number of the next cell in each direction."""


def sight(state: State) -> Sight:
    """Select the arrays that views and agents may read. Nothing is copied."""
    return Sight(*state[: len(Sight._fields)])


def hills_of(state: State, game: int) -> Array:
    """Return the `HILL` records of one game's hills, razed or not."""
    return state.hills[game, : state.games[game].hills]


def new_state(config: Config, games: int, slots: int) -> State:
    """Allocate `games` games with room for `slots` ants a player. `opening.new_game` starts each of them."""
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
    """Return offsets to the other cells within a squared distance. No cell repeats, even on a tiny map."""
    y, x = np.mgrid[-((rows - 1) // 2) : rows // 2 + 1, -((columns - 1) // 2) : columns // 2 + 1]
    within = (x * x + y * y <= radius2) & ((x != 0) | (y != 0))
    return np.array(list(zip(x[within], y[within], strict=True)), OFFSET)
