"""The opponent of self-play."""

import numpy as np

from agents.networks import Network
from agents.networks.agent import NetworkAgent
from envs.api.observations import view_of
from envs.core.game import Sight
from envs.core.kernel import Array
from envs.core.rows import Rows
from envs.core.scenario import Scenario
from train.learners.learner import Learner


class OpponentPool:
    """An agent made of `size` past versions of the learner's network, which share a batch's games evenly."""

    def __init__(self, learner: Learner, scenario: Scenario, size: int) -> None:
        self.options = view_of(scenario)
        self.members = [
            NetworkAgent(scenario, learner.network, learner.standard_pose, exact=False, device=learner.device)
            for _ in range(size)
        ]

    @property
    def memory(self) -> dict[str, Array]:
        """What recurrent members remember, for snapshots."""
        members = enumerate(self.members)
        return {str(index): member.memory for index, member in members if member.network.is_recurrent}

    @memory.setter
    def memory(self, memories: dict[str, Array]) -> None:
        for index, table in memories.items():
            self.members[int(index)].memory = table

    def start(self, games: int) -> None:
        for member in self.members:
            member.start(games)

    def act(self, sight: Sight, rows: Rows) -> Array:
        actions = np.empty(len(rows), np.int64)
        for index, member in enumerate(self.members):
            chosen = np.flatnonzero(rows.game % len(self.members) == index)
            actions[chosen] = member.act(sight, rows[chosen])
        return actions

    def admit(self, network: Network, version: int) -> None:
        """Replace the oldest member's weights with those of `network`. `version` counts these calls."""
        self.members[version % len(self.members)].network.restore(network.state())
