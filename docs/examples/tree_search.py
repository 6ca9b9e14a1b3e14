"""A beam search on the simulator, as an agent of halite-solo: python tree_search.py

It gets its games from the sight, as any agent may, and steps all the plans of the beam in one call.
"""

import numpy as np

import envs
from envs.core.simulator import Simulator
from eval.games import play


class BeamSearch:
    def __init__(self, scenario, depth=5, width=25):
        self.options, self.depth, self.width = {}, depth, width
        self.actions = len(scenario.game.actions)
        self.simulator = Simulator(scenario, width * self.actions)

    def start(self, games):
        """It remembers nothing."""

    def act(self, sight, rows):
        return np.array([self.search(sight, row) for row in rows.info])

    def search(self, sight, row):
        """Return the first action of the best plan. Cargo counts for half as much as delivered halite."""
        simulator, tried = self.simulator, np.tile(np.arange(self.actions), self.width)
        simulator.determinize(sight, row["game"], row["player"], row["dice"])
        firsts, plans = tried, self.actions  # only the first games differ from each other so far
        for _ in range(self.depth):
            simulator.step(tried[simulator.rows.game])
            worth = simulator.scores[:, 0] + simulator.sight.ships["cargo"][:, 0, 0] / 2
            best = np.argsort(-worth[:plans], kind="stable")[: self.width]
            parents = np.resize(best, self.width).repeat(self.actions)
            simulator.copy(parents)
            firsts, plans = firsts[parents], len(best) * self.actions
        return firsts[0]


def score(seed, turns, depth):
    scenario = envs.scenario("halite-solo", turns=turns)
    return play(scenario, BeamSearch(scenario, depth), [seed]).scores.item()


if __name__ == "__main__":
    for depth in 1, 3, 5:
        print(f"Depth {depth} delivers {score(500_000, 8, depth)} halite in 8 turns.")
