"""A tiny game that uses the whole contract: births, deaths, reused slots, ties and moves in turn.

Grubs crawl on a ring. Eating scores the cell's food and gives energy, which splitting spends.
"""

import sys
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

import gymnasium
import numpy as np

import envs
from envs.core import defaults
from envs.core.game import NO_UNIT, Game
from envs.core.kernel import kernel, record
from envs.core.ranks import rank_among
from envs.core.rng import below, derive
from envs.core.scene import VISION, Kind, Marks, Ramp, Scene
from envs.core.shapes import BADGE
from envs.core.view import Layout

EAT, LEFT, RIGHT, SPLIT, DIE = range(5)
ID, PLAYER, PLACE, ENERGY, TURN, ORDERS, REFRESHES = range(7)
RING, MAX_GRUBS = 8, 12
AGENTS = {"rule": "tests.envs.toy:Counter"}


@dataclass(frozen=True)
class Config:
    players: int = 2
    turns: int = 30
    in_turn: bool = False
    energy: int = 2
    """A new grub's. Only a grub with none may die."""


class State(NamedTuple):
    games: np.ndarray
    food: np.ndarray
    players: np.ndarray
    grubs: np.ndarray


class Canvas(NamedTuple):
    refreshes: np.ndarray


def seats(config):
    return config.players


def new_state(config, games, slots):
    status = np.zeros(
        games, record(turn=np.int64, limit=np.int64, born=np.int64, energy=np.int64, in_turn=np.bool_)
    )
    status["limit"], status["in_turn"], status["energy"] = config.turns, config.in_turn, config.energy
    player = record(score=np.int64, slots=np.int64, grubs=np.int64, orders=np.int64)
    grub = record(id=np.int64, place=np.int64, energy=np.int64, ate=np.int64, order=np.int64, alive=np.bool_)
    return State(
        status,
        np.zeros((games, RING), np.int64),
        np.zeros((games, config.players), player),
        np.zeros((games, config.players, slots), grub),
    )


sight = defaults.sight


@kernel
def _hatch(state, game, player, slot, place):
    grub, owner = state.grubs[game, player, slot], state.players[game, player]
    grub.id, grub.place, grub.alive = state.games[game].born, place, True
    grub.energy, grub.ate, grub.order = state.games[game].energy, 0, EAT
    state.games[game].born += 1
    owner.grubs += 1
    owner.slots = max(owner.slots, slot + 1)


@kernel
def reset(state, game, seed):
    state.games[game].turn = state.games[game].born = 0
    for place in range(RING):
        state.food[game, place] = 1 + below(derive(np.uint64(seed), place), 9)
    for player in range(state.players.shape[1]):
        owner = state.players[game, player]
        owner.score = owner.slots = owner.grubs = owner.orders = 0
        _hatch(state, game, player, 0, player % RING)


@kernel
def slots_needed(state, game):
    needed = 1
    for player in range(state.players.shape[1]):
        needed = max(needed, 2 * state.players[game, player].grubs)
    return needed


@kernel
def slots_used(state, game, player):
    return state.players[game, player].slots


@kernel
def unit_id(state, game, player, slot):
    return state.grubs[game, player, slot].id if state.grubs[game, player, slot].alive else NO_UNIT


@kernel
def must_act(state, game, player, slot):
    return not state.games[game].in_turn or state.games[game].turn % state.players.shape[1] == player


@kernel
def _is_legal(state, game, player, slot, action):
    if action == SPLIT:
        return state.grubs[game, player, slot].energy > 0 and state.players[game, player].grubs < MAX_GRUBS
    return action != DIE or state.grubs[game, player, slot].energy == 0


@kernel
def mask(sight, game, player, slot, out):
    for action in range(len(out)):
        out[action] = _is_legal(sight, game, player, slot, action)


@kernel
def order(state, game, player, slot, action):
    state.grubs[game, player, slot].order = action if _is_legal(state, game, player, slot, action) else EAT
    state.players[game, player].orders += 1


@kernel
def steer(state, game, player, slot, control):
    order(state, game, player, slot, EAT if control[1] > 0 else RIGHT if control[0] > 0 else LEFT)


@kernel
def play(state, game):
    for player in range(state.players.shape[1]):
        owner, grubs = state.players[game, player], state.grubs[game, player]
        owner.orders, free, elders = 0, 0, state.games[game].born
        for slot in range(owner.slots):
            grub = grubs[slot]
            grub.ate = 0
            if grub.alive and grub.order == SPLIT:
                while free < owner.slots and grubs[free].alive:
                    free += 1
                _hatch(state, game, player, free, grub.place)
                grub.energy = 0
        for slot in range(owner.slots):
            grub = grubs[slot]
            if grub.alive and grub.id < elders and must_act(state, game, player, slot):
                if grub.order == EAT or grub.order == DIE:
                    grub.ate = state.food[game, grub.place]
                    grub.energy += 1
                    owner.score += grub.ate
                elif grub.order != SPLIT:
                    grub.place = (grub.place + (1 if grub.order == RIGHT else RING - 1)) % RING
                if grub.order == DIE:
                    grub.alive = False
                    owner.grubs -= 1
                grub.order = EAT
    state.games[game].turn += 1


@kernel
def gain(state, game, player, slot):
    return float(state.grubs[game, player, slot].ate)


@kernel
def bonus(state, game, player, slot):
    return 1.0 if state.grubs[game, player, slot].ate else 0.0


@kernel
def potential(state, game, player, slot):
    return float(state.grubs[game, player, slot].energy)


@kernel
def player_potential(state, game, player):
    return float(state.players[game, player].grubs)


@kernel
def is_over(state, game):
    grubs = 0
    for player in range(state.players.shape[1]):
        grubs += state.players[game, player].grubs
    return grubs == 0 or state.games[game].turn >= state.games[game].limit


@kernel
def turns(state, game):
    return state.games[game].turn


@kernel
def score(state, game, player):
    return state.players[game, player].score


@kernel
def rank(state, game, player):
    return rank_among(state.players[game]["score"], player)


def layout(config):
    return Layout((7,), scale=1 / 16)


def new_canvas(config, games):
    return Canvas(np.zeros(games, np.int64))


@kernel
def refresh(sight, canvas, game, new_game):
    canvas.refreshes[game] = 0 if new_game else canvas.refreshes[game] + 1


@kernel
def observe(sight, canvas, game, player, slot, out):
    grub = sight.grubs[game, player, slot]
    out[ID], out[PLAYER], out[PLACE], out[ENERGY] = grub.id % 256, player, grub.place, grub.energy % 256
    out[TURN], out[REFRESHES] = sight.games[game].turn % 256, canvas.refreshes[game] % 256
    out[ORDERS] = sight.players[game, player].orders


FOOD, GRUB = Ramp("food", 9, "#101820", "#406040"), Kind("grub", BADGE, measure="energy")


def scene(state, game):
    """The ring lies along x, and each grub has a row of its own."""
    players, used = (
        state.players[game],
        np.arange(state.grubs.shape[2]) < state.players["slots"][game, :, None],
    )
    owners, slots = np.nonzero(state.grubs["alive"][game] & used)
    grubs, y = state.grubs[game, owners, slots], (slots * len(players) + owners) % MAX_GRUBS
    return Scene(
        RING,
        MAX_GRUBS,
        [Marks(GRUB, grubs["place"], y, owners, slots, value=grubs["energy"])],
        f"turn {state.games[game].turn}",
        [f"{player.score} eaten" for player in players],
        np.tile(state.food[game], (MAX_GRUBS, 1)),
        FOOD,
        vision=Marks(VISION, grubs["place"], y, owners, size=3),
    )


class Counter:
    """Picks actions by how many decisions its player has made, so it plays differently if it forgets."""

    def __init__(self, scenario, **options):
        self.seats, self.options = scenario.seats, options

    def start(self, games):
        self.memory = np.zeros((games, self.seats), np.int64)

    def act(self, sight, rows):
        is_new = sight.games["turn"][rows.game] < np.where(sight.games["in_turn"][rows.game], self.seats, 1)
        self.memory[rows.game[is_new], rows.player[is_new]] = 0
        np.add.at(self.memory, (rows.game, rows.player), 1)
        actions = (
            self.memory[rows.game, rows.player] + rows.id + rows.observation.sum(axis=1, dtype=np.int64)
        ) % 5
        return np.where(rows.mask[np.arange(len(rows)), actions], actions, EAT)


GAME = Game(
    config=Config,
    engine=sys.modules[__name__],
    views={"compact": sys.modules[__name__]},
    actions=("eat", "left", "right", "split", "die"),
    controls=("way", "hunger"),
    scene=scene,
    describe=lambda state, game: f"turn {state.games[game].turn}: {state.food[game]}\n",
    overview=lambda state, game: np.float32([*state.food[game], *state.players["score"][game]]),
    agents="tests.envs.toy:AGENTS",
    units=defaults.units_in("grubs"),
)


@contextmanager
def registered():
    envs.register("toy", "tests.envs.toy:GAME", "contestgym/Toy-v0")
    yield
    del envs.registry.SOURCES["toy"], gymnasium.registry["contestgym/Toy-v0"]
