"""A game that cannot be won without memory.

A moth sees one of two cues when it hatches. It scores 1 if it names that cue at the age of `DELAY`, and then
dies. One hatches every turn, in the slot that has been free for longest.
"""

import sys
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import NamedTuple

import gymnasium
import numpy as np

import envs
from envs.core import defaults
from envs.core.game import NO_UNIT
from envs.core.kernel import kernel, record
from envs.core.ranks import rank_among
from envs.core.rng import below, derive
from envs.core.view import Layout
from tests.envs import toy

DELAY, SLOTS, TURNS = 3, 5, 23
BEST = TURNS - DELAY
AGENTS = {"rule": "agents.random:RandomAgent"}


@dataclass(frozen=True)
class Config:
    players: int = 2


class State(NamedTuple):
    games: np.ndarray
    scores: np.ndarray
    moths: np.ndarray


def new_state(config, games, slots):
    moth = record(id=np.int64, cue=np.int64, order=np.int64, gain=np.int64)
    return State(
        np.zeros(games, record(turn=np.int64, seed=np.uint64)),
        np.zeros((games, config.players), np.int64),
        np.zeros((games, config.players, SLOTS), moth),
    )


seats, sight, mask, must_act = defaults.seats, defaults.sight, defaults.mask, defaults.must_act
potential, player_potential = defaults.potential, defaults.player_potential
new_canvas, refresh = defaults.new_canvas, defaults.refresh


@kernel
def _hatch(state, game):
    turn = state.games[game].turn
    for player in range(state.scores.shape[1]):
        moth = state.moths[game, player, turn % SLOTS]
        moth.id, moth.cue = turn, below(derive(state.games[game].seed, 2 * turn + player), 2)


@kernel
def reset(state, game, seed):
    state.games[game].turn, state.games[game].seed, state.scores[game] = 0, seed, 0
    for player in range(state.scores.shape[1]):
        for moth in state.moths[game, player]:
            moth.id = NO_UNIT
    _hatch(state, game)


@kernel
def slots_needed(state, game):
    return SLOTS


@kernel
def slots_used(state, game, player):
    return SLOTS


@kernel
def unit_id(state, game, player, slot):
    return state.moths[game, player, slot].id


@kernel
def order(state, game, player, slot, action):
    state.moths[game, player, slot].order = action


@kernel
def play(state, game):
    for player in range(state.scores.shape[1]):
        for moth in state.moths[game, player]:
            moth.gain = 0
            if moth.id != NO_UNIT and state.games[game].turn - moth.id == DELAY:
                moth.id, moth.gain = NO_UNIT, moth.order == moth.cue
                state.scores[game, player] += moth.gain
    state.games[game].turn += 1
    _hatch(state, game)


@kernel
def gain(state, game, player, slot):
    return float(state.moths[game, player, slot].gain)


@kernel
def is_over(state, game):
    return state.games[game].turn >= TURNS


@kernel
def turns(state, game):
    return state.games[game].turn


@kernel
def score(state, game, player):
    return state.scores[game, player]


@kernel
def rank(state, game, player):
    return rank_among(state.scores[game], player)


def layout(config):
    return Layout((3,), scale=1)


@kernel
def observe(sight, canvas, game, player, slot, out):
    moth = sight.moths[game, player, slot]
    age = sight.games[game].turn - moth.id
    out[0], out[1], out[2] = age == 0 and moth.cue == 0, age == 0 and moth.cue == 1, age == DELAY


_MODULE = sys.modules[__name__]
GAME = replace(
    toy.GAME,
    config=Config,
    engine=_MODULE,
    views={"compact": _MODULE},
    actions=("first", "second"),
    controls=(),
    agents="tests.envs.cues:AGENTS",
    units=defaults.units_in("moths"),
    score_unit=5.0,
)


@contextmanager
def registered():
    envs.register("cues", "tests.envs.cues:GAME", "contestgym/Cues-v0")
    yield
    del envs.registry.SOURCES["cues"], gymnasium.registry["contestgym/Cues-v0"]
