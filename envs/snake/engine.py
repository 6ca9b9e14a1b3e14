"""`snake` as an `envs.core.game.Engine`. A unit is a snake, and each gets a command in every tick."""

import sys

from envs.core import defaults
from envs.core.game import NO_UNIT, Game
from envs.core.kernel import Array, kernel
from envs.core.keyboard import ARROWS, Keyboard
from envs.core.ranks import rank_among
from envs.snake import render
from envs.snake import state as arrays
from envs.snake.config import Config
from envs.snake.rules import bonuses, turn
from envs.snake.state import ALIVE, SPLIT, Sight, State
from envs.snake.views import compact, overview, paths, planes

HIDES_TIME = True


def seats(config: Config) -> int:
    return config.players


new_state = arrays.new_state
sight = arrays.sight
reset = turn.new_game


@kernel
def slots_needed(state: State, game: int) -> int:
    return state.games[game].slots_needed


@kernel
def first_slot(state: State, game: int, player: int) -> int:
    return state.players[game, player].lowest


@kernel
def slots_used(state: State, game: int, player: int) -> int:
    return state.players[game, player].slots


@kernel
def unit_id(state: State, game: int, player: int, slot: int) -> int:
    snake = state.snakes[game, player, slot]
    return snake.id if snake.status == ALIVE else NO_UNIT


must_act = defaults.must_act


@kernel
def mask(sight: Sight, game: int, player: int, slot: int, out: Array) -> None:
    """The server takes every command. A blocked move and a split of one segment are how to stand still."""
    for action in range(SPLIT + 1):
        out[action] = True


@kernel
def order(state: State, game: int, player: int, slot: int, action: int) -> None:
    state.snakes[game, player, slot].command = action


play = turn.play_tick


@kernel
def gain(state: State, game: int, player: int, slot: int) -> float:
    return float(state.snakes[game, player, slot].gain)


bonus = bonuses.bonus


@kernel
def potential(state: State, game: int, player: int, slot: int) -> float:
    """The part of a segment that hunger has yet to take."""
    return state.snakes[game, player, slot].energy / state.rules[game].energy


@kernel
def player_potential(state: State, game: int, player: int) -> float:
    total = 0.0
    for slot in range(slots_used(state, game, player)):
        if unit_id(state, game, player, slot) != NO_UNIT:
            total += potential(state, game, player, slot)
    return total


@kernel
def is_over(state: State, game: int) -> bool:
    return is_time_up(state, game) or state.games[game].length == 0


@kernel
def is_time_up(state: State, game: int) -> bool:
    return state.games[game].tick >= state.rules[game].turns


@kernel
def turns(state: State, game: int) -> int:
    return state.games[game].tick


@kernel
def score(state: State, game: int, player: int) -> int:
    return state.players[game, player].score


@kernel
def rank(state: State, game: int, player: int) -> int:
    return rank_among(state.players[game]["score"], player)


GAME = Game(
    config=Config,
    engine=sys.modules[__name__],
    views={"compact": compact, "paths": paths, "planes": planes},
    actions=("left", "right", "up", "down", "split"),
    scene=render.scene,
    describe=render.describe,
    agents="agents.snake:AGENTS",
    large={"width": 80, "height": 60, "walls": 300, "balance": 1000, "snakes": 20},
    overview=overview.planes,
    units=defaults.units_in("snakes"),
    pace=8,
    keyboard=Keyboard(
        {way: way for way in ARROWS} | {"space": "split"}, "Arrow keys steer, Space splits", waits=False
    ),
    score_unit=5.0,
    server="envs.snake.host:Server",
    client="envs.snake.client:play",
)
