"""A whole game outside the package: runners race for a coin on a board that wraps around.

CONTESTGYM_PLUGINS=coin_race python -m train.ppo --env coin-race
"""

import sys
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np

import envs
from agents.scripted import ScriptedBot, Search
from envs.core import defaults
from envs.core.game import Game
from envs.core.grid import DX, DY, EAST, NORTH, SOUTH, WEST, distance, offset, wrap
from envs.core.kernel import Compiled, kernel, record
from envs.core.keyboard import COMPASS
from envs.core.ranks import rank_among
from envs.core.rng import below, derive, fraction
from envs.core.scene import Kind, Marks, Scene, Tiles
from envs.core.settings import Fraction, between
from envs.core.shapes import DIAMOND, DISC
from envs.core.view import Layout, in_a_row

STAY = 4


@dataclass(frozen=True)
class Config:
    players: Annotated[int, between(1, 8)] = 2
    size: Annotated[int, between(3, 64)] = 7
    turns: Annotated[int, between(1, 10_000)] = 100


# The x and y of a board are those of its coin.
BOARD = record(side=np.int64, limit=np.int64, turn=np.int64, x=np.int64, y=np.int64)
RUNNER = record(x=np.int64, y=np.int64, move=np.int64, coins=np.int64, scored=np.bool_)


class State(NamedTuple):
    boards: np.ndarray
    runners: np.ndarray
    rng: np.ndarray


class Sight(NamedTuple):
    """The random number generator stays hidden, since it would reveal where the next coin falls."""

    boards: np.ndarray
    runners: np.ndarray


# The engine.

slots_needed, slots_used, unit_id = defaults.slots_needed, defaults.slots_used, defaults.unit_id
must_act, mask = defaults.must_act, defaults.mask


def seats(config):
    return config.players


def new_state(config, games, slots):
    boards = np.zeros(games, BOARD)
    boards["side"], boards["limit"] = config.size, config.turns
    return State(boards, np.zeros((games, config.players), RUNNER), np.zeros(games, np.uint64))


def sight(state):
    return Sight(state.boards, state.runners)


@kernel
def _drop(state, game, thing):
    """Put the coin or a runner on a random cell."""
    state.rng[game], size = derive(state.rng[game], 0), state.boards[game].side
    thing.y, thing.x = divmod(below(state.rng[game], size * size), size)


@kernel
def reset(state, game, seed):
    state.rng[game], state.boards[game].turn = seed, 0
    _drop(state, game, state.boards[game])
    for runner in state.runners[game]:
        _drop(state, game, runner)
        runner.move, runner.coins, runner.scored = STAY, 0, False


@kernel
def order(state, game, player, slot, action):
    state.runners[game, player].move = action


@kernel
def play(state, game):
    """The runners move at once, and each one that reaches the coin scores a point."""
    board, taken = state.boards[game], False
    for runner in state.runners[game]:
        if runner.move != STAY:
            runner.x = wrap(runner.x + DX[runner.move], board.side)
            runner.y = wrap(runner.y + DY[runner.move], board.side)
        runner.scored = runner.x == board.x and runner.y == board.y
        runner.coins += runner.scored
        taken |= runner.scored
    if taken:
        _drop(state, game, board)
    board.turn += 1


@kernel
def gain(state, game, player, slot):
    return 1.0 if state.runners[game, player].scored else 0.0


@kernel
def potential(state, game, player, slot):
    board, runner = state.boards[game], state.runners[game, player]
    return 1 - distance(runner.x, runner.y, board.x, board.y, board.side, board.side) / board.side


@kernel
def player_potential(state, game, player):
    return potential(state, game, player, 0)


@kernel
def is_over(state, game):
    return state.boards[game].turn == state.boards[game].limit


is_time_up = is_over


@kernel
def turns(state, game):
    return state.boards[game].turn


@kernel
def score(state, game, player):
    return state.runners[game, player].coins


@kernel
def rank(state, game, player):
    return rank_among(state.runners[game]["coins"], player)


# The view.

HIDES_TIME = True  # the view does not show the time left, so the turn limit truncates

new_canvas, refresh = defaults.new_canvas, defaults.refresh


def layout(config):
    return Layout((4,), scale=1 / config.size, parts=in_a_row({"steps to the coin: N, S, E, W": (4,)}))


@kernel
def observe(sight, canvas, game, player, slot, out):
    board, runner = sight.boards[game], sight.runners[game, player]
    dx, dy = offset(runner.x, board.x, board.side), offset(runner.y, board.y, board.side)
    for direction in range(4):
        out[direction] = max(0, dx * DX[direction] + dy * DY[direction])


# The drawing.

GRASS, COIN, PLAYER = Tiles({"grass": "#17301F"}), Kind("coin", DIAMOND, "#F0E442"), Kind("runner", DISC)


def scene(state, game):
    board, runners = state.boards[game], state.runners[game]
    marks = [
        Marks(COIN, [board.x], [board.y]),
        Marks(PLAYER, runners["x"], runners["y"], range(len(runners)), 0),
    ]
    coins, ground = [f"{coins} coins" for coins in runners["coins"]], np.zeros((board.side, board.side), int)
    return Scene(
        board.side, board.side, marks, f"turn {board.turn}/{board.limit}", coins, ground, GRASS, wraps=True
    )


def describe(state, game):
    board = state.boards[game]
    return f"turn {board.turn}\ncoin at {board.x}, {board.y}\n{state.runners[game][['x', 'y', 'coins']]}\n"


def overview(state, game):
    return np.float32([state.boards[game][["x", "y"]].item(), *state.runners[game][["x", "y"]].tolist()])


# A bot.


@Compiled
def _chase(sight, parameters, rows, actions):
    for index, row in enumerate(rows):
        board, runner = sight.boards[row.game], sight.runners[row.game, row.player]
        dx, dy = offset(runner.x, board.x, board.side), offset(runner.y, board.y, board.side)
        direction = EAST if dx > 0 else WEST if dx < 0 else SOUTH if dy > 0 else NORTH if dy < 0 else STAY
        actions[index] = STAY if fraction(row.dice) < parameters[row.game].dawdling else direction


class Chaser(ScriptedBot):
    @dataclass(frozen=True)
    class Parameters:
        dawdling: Annotated[Fraction, Search(0, 1)] = 0.2

    def act(self, sight, rows):
        actions = np.empty(len(rows), np.int64)
        _chase(sight, self.parameters, rows.info, actions)
        return actions


AGENTS = {"rule": "coin_race:Chaser"}
RECIPES = {
    "coin-race": {
        "dqn": {"steps": 200_000, "gamma": 0.8, "n_steps": 1, "hidden": (32,), "learning_rate": 5e-3},
        "ppo": {"steps": 400_000, "gamma": 0.8, "rollout": 2048, "hidden": (32,), "learning_rate": 5e-3},
    }
}

GAME = Game(
    config=Config,
    engine=sys.modules[__name__],
    views={"compact": sys.modules[__name__]},
    actions=("north", "south", "east", "west", "stay"),
    scene=scene,
    describe=describe,
    overview=overview,
    units=defaults.units_in("runners"),
    agents="coin_race:AGENTS",
    keyboard=COMPASS,
)
envs.register("coin-race", "coin_race:GAME", "contestgym/CoinRace-v0")
