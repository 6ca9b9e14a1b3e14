"""Composed positions, and what agents and views make of them."""

import math

import numpy as np

from envs.agario.config import Config
from envs.agario.state import sight
from envs.core.kernel.arrays import read_only
from envs.core.rows import ROW, Rows

CONSTANTS = {
    "food_mass": 2,
    "max_fragments": 10,
    "fusion_ticks": 250,
    "virus_radius": 22,
    "virus_split_mass": 80,
    "viscosity": 0.25,
    "inertia_factor": 10,
    "speed_factor": 50,
}
CONFIG = Config(repeat=1, **CONSTANTS)


def fragment(player, x, y, mass=40, number=0, speed=0, angle=0, flying=False, timer=0):
    """A row of a `Position`, for a player that counts from 0."""
    return (player + 1, number, x, y, mass, 2 * math.sqrt(mass), speed, angle, flying, timer)


def shown(state, player=0):
    """The arguments of `act` for one player of game 0."""
    info = np.zeros(1, ROW)
    info["player"], info["dice"] = player, state.games["tick"] * 1_000_003
    info["first"] = state.games["tick"] == 0
    info.flags.writeable = False
    return read_only(sight(state)), Rows(info, np.zeros((1, 0)), np.ones((1, 48), bool))


class Watcher:
    """One player's observations of the states that it is given in turn."""

    def __init__(self, view, config=CONFIG, player=0):
        self.view, self.player, self.is_new = view, player, True
        self.layout, self.canvas = view.layout(config), view.new_canvas(config, 1)

    def __call__(self, state):
        out = np.full(self.layout.size, 77, np.uint8)
        self.view.refresh(sight(state), self.canvas, 0, self.is_new)
        self.view.observe(sight(state), self.canvas, 0, self.player, 0, out)
        self.is_new = False
        return out

    def parts(self, state):
        out = self(state)
        return {name: out[indices] for name, indices in self.layout.parts.items()}
