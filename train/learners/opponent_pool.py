"""The opponent of self-play."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from agents.networks import Network
from agents.networks.agent import NetworkAgent
from envs.core.game import Sight
from envs.core.kernel import Array
from envs.core.rows import Rows
from envs.core.scenario import Scenario

SELF = "self"


class Pool:
    """Past versions of the learner's network. The games of a batch are dealt out among them."""

    def __init__(self, scenario: Scenario, network: Network, standard_pose: bool, size: int) -> None:
        self.members = [NetworkAgent(scenario, network, standard_pose, exact=False) for _ in range(size)]

    @property
    def options(self) -> Mapping[str, Any]:
        return self.members[0].options

    def start(self, games: int) -> None:
        pass

    def act(self, sight: Sight, rows: Rows) -> Array:
        actions = np.empty(len(rows), np.int64)
        for index, member in enumerate(self.members):
            chosen = np.flatnonzero(rows.game % len(self.members) == index)
            actions[chosen] = member.act(sight, rows[chosen])
        return actions

    def admit(self, network: Network, version: int) -> None:
        """Replace the oldest member; `version` counts these calls."""
        self.members[version % len(self.members)].network.load_state_dict(network.state_dict())
