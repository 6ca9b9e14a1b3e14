"""An agent of your own: python -m eval.compare --agents custom_agent:Homebody rule"""

from types import MappingProxyType

import numpy as np

EAST, WEST, STAY = 2, 3, 4


class Homebody:
    """Sails east and mines the rich cells on its way. When its hold is nearly full, it sails home west."""

    options = MappingProxyType({})  # it reads the sight, so it needs no view

    def __init__(self, scenario):
        self.scenario, self.full = scenario, 0.9 * scenario.config.max_cargo

    def start(self, games):
        self.memory = np.zeros(games, bool)  # for each game: is the ship on its way home?

    def act(self, sight, rows):
        self.memory[rows.game[rows.new_game]] = False
        ships = self.scenario.units(sight, rows)
        halite = sight.cells["halite"][rows.game, ships["y"], ships["x"]]
        returning = (ships["cargo"] >= self.full) | (self.memory[rows.game] & (ships["cargo"] > 0))
        self.memory[rows.game] = returning
        return np.where(returning, WEST, np.where(halite >= 50, STAY, EAST))
