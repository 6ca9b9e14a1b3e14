"""`agario` as an `envs.core.game.Engine`. A player is one unit, and a turn is `repeat` ticks."""

import sys

import numpy as np

from envs.agario import orders, render, replay, wire
from envs.agario import state as arrays
from envs.agario.config import MAX_FRAGMENTS, MAX_PLAYERS, Config
from envs.agario.orders import DIRECTIONS
from envs.agario.rules import fog, maps, turn
from envs.agario.rules.mt19937 import seed_from_number
from envs.agario.state import COAST, EJECT, MOVE, ROOM, SET, SPLIT, Sight, State
from envs.agario.views import compact, entities, overview, planes
from envs.core import defaults
from envs.core.game import NO_UNIT, Game
from envs.core.kernel import Array, Compiled, kernel, rare_kernel, record
from envs.core.keyboard import Keyboard
from envs.core.rows import Rows
from envs.core.wire import NO_ANSWER

UNIT = record(x=np.float64, y=np.float64, mass=np.float64, fragments=np.int64)
"""A player as a whole, at its centre of mass."""

_POINTS_PER_MASS = 0.1


def seats(config: Config) -> int:
    return config.players


new_state = arrays.new_state
sight = arrays.sight
slots_used = defaults.slots_used
must_act = defaults.must_act


@rare_kernel
def reset(state: State, game: int, seed: int) -> None:
    maps.draw_constants(state.rules[game], state.ranges[game], seed)
    seed_from_number(state.twister[game], state.games[game], seed)
    maps.populate(state, game)
    fog.show(state, game)


@kernel
def slots_needed(state: State, game: int) -> int:
    """In a turn each fragment ejects once at most, and a virus divides only after eating an ejection."""
    objects = state.games[game].ejections + state.games[game].viruses
    return (objects + MAX_PLAYERS * MAX_FRAGMENTS + SET) // ROOM + 1


@kernel
def unit_id(state: State, game: int, player: int, slot: int) -> int:
    return player if state.counts[game, player].own else NO_UNIT


@kernel
def mask(sight: Sight, game: int, player: int, slot: int, out: Array) -> None:
    splits, ejects = orders.abilities(sight, game, player)
    for direction in range(DIRECTIONS):
        out[MOVE * DIRECTIONS + direction] = True
        out[SPLIT * DIRECTIONS + direction] = splits
        out[EJECT * DIRECTIONS + direction] = ejects


@kernel
def order(state: State, game: int, player: int, slot: int, action: int) -> None:
    if action == NO_ANSWER:
        state.players[game, player].command = COAST
    else:
        x, y, command = orders.command_of_action(state, game, player, action)
        turn.give_command(state, game, player, x, y, command)


@kernel
def steer(state: State, game: int, player: int, slot: int, control: Array) -> None:
    x, y, command = orders.command_of_control(state, game, player, control)
    turn.give_command(state, game, player, x, y, command)


@kernel
def play(state: State, game: int) -> None:
    for index in range(state.players.shape[1]):
        player = state.players[game, index]
        player.before, player.losses = player.score, 0
    for _ in range(state.rules[game].turn_ticks):
        turn.play_tick(state, game)
        maps.spawn(state, game)
        turn.check_end(state, game)
        if state.games[game].over:
            break
    fog.show(state, game)


@kernel
def gain(state: State, game: int, player: int, slot: int) -> float:
    return float(state.players[game, player].score - state.players[game, player].before)


@kernel
def bonus(state: State, game: int, player: int, slot: int) -> float:
    progress, loser = state.games[game], state.players[game, player]
    deaths = int(loser.losses > 0 and loser.fragments == 0)
    return deaths * progress.death_bonus + (loser.losses - deaths) * progress.loss_bonus


@kernel
def player_potential(state: State, game: int, player: int) -> float:
    return _POINTS_PER_MASS * orders.centre(state, game, player)[2]


@kernel
def potential(state: State, game: int, player: int, slot: int) -> float:
    return player_potential(state, game, player)


@kernel
def is_over(state: State, game: int) -> bool:
    return state.games[game].over


@kernel
def is_time_up(state: State, game: int) -> bool:
    return state.games[game].tick >= state.rules[game].ticks


@kernel
def turns(state: State, game: int) -> int:
    return -(-state.games[game].tick // state.rules[game].turn_ticks)


@kernel
def score(state: State, game: int, player: int) -> int:
    return state.players[game, player].score


rank = turn.rank


def units(sight: Sight, rows: Rows) -> Array:
    found = np.zeros(len(rows), UNIT)
    found["fragments"] = sight.counts["own"][rows.game, rows.player]  # also checks the kernel's indices
    _find_centres(sight, rows.info, found)
    return found


@Compiled
def _find_centres(sight: Sight, rows: Array, found: Array) -> None:
    for at in range(len(rows)):
        found[at].x, found[at].y, found[at].mass = orders.centre(sight, rows[at].game, rows[at].player)


_HEADINGS = {"right": "east", "down+right": "SE", "down": "south", "down+left": "SW"}
_HEADINGS |= {"left": "west", "up+left": "NW", "up": "north", "up+right": "NE"}
_KEYBOARD = Keyboard(
    {
        arrows + key: command + heading
        for arrows, heading in _HEADINGS.items()
        for key, command in {"": "", "+space": "split ", "+w": "eject "}.items()
    },
    "Arrow keys steer, Space splits, W ejects",
    waits=False,
)

GAME = Game(
    config=Config,
    engine=sys.modules[__name__],
    views={"compact": compact, "planes": planes, "entities": entities},
    actions=orders.ACTIONS,
    controls=orders.CONTROLS,
    scene=render.scene,
    describe=render.describe,
    agents="agents.agario:AGENTS",
    overview=overview.planes,
    units=units,
    replays=replay.FORMAT,
    wire=wire.WIRE,
    keyboard=_KEYBOARD,
    keyframes=50,
    score_unit=10.0,
    large={"ticks": 25_000, "repeat": 1},
    map_measure=("speed factor", lambda state: state.rules["speed_factor"].copy()),
)
