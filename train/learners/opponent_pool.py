"""The opponent of self-play."""

import numpy as np

from agents.networks import Network
from agents.networks.agent import NetworkAgent
from envs.core.game import Sight
from envs.core.kernel import Array
from envs.core.rows import Rows
from train.learners.learner import Learner


class OpponentPool:
    """An agent made of `size` past versions of the learner's network, which share a batch's games evenly."""

    def __init__(self, learner: Learner, size: int) -> None:
        scenario = learner.scenario
        self.options = {"view": scenario.options.view, "frames": scenario.options.frames}
        self.members = [
            NetworkAgent(scenario, learner.network, learner.standard_pose, exact=False) for _ in range(size)
        ]

    def start(self, games: int) -> None:
        pass

    def act(self, sight: Sight, rows: Rows) -> Array:
        actions = np.empty(len(rows), np.int64)
        for index, member in enumerate(self.members):
            chosen = np.flatnonzero(rows.game % len(self.members) == index)
            actions[chosen] = member.act(sight, rows[chosen])
        return actions

    def admit(self, network: Network, version: int) -> None:
        """Replace the oldest member's weights with those of `network`. `version` counts these calls."""
        self.members[version % len(self.members)].network.restore(network.state())
