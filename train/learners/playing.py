"""A learner that plays its own games."""

import numpy as np
import torch
from torch import Tensor

import agents
from agents.networks import Network
from envs.core.agent import Agent
from envs.core.errors import InputError
from envs.core.kernel import Array
from envs.core.match import Match
from envs.core.match.opponents import DEFAULT
from train.learners.base import C, Learner
from train.learners.collector import Collector
from train.learners.opponent_pool import SELF, Pool
from train.runs.checkpoint import State, nested, part

MAX_EXPERIENCE_BYTES = 16 * 2**30


class PlayingLearner(Learner[C]):
    def __init__(self, config: C, capacity: int) -> None:
        """`capacity` is the number of rows to remember."""
        super().__init__(config)
        if (size := capacity * self.scenario.layout.size) > MAX_EXPERIENCE_BYTES:
            raise InputError(
                f"{capacity:,} rows need {size >> 30} GiB: the limit is {MAX_EXPERIENCE_BYTES >> 30}"
            )
        pool_size = config.pool_size if SELF in config.opponents else 0
        self.pool = Pool(self.scenario, self.network, self.standard_pose, pool_size)
        opponents: list[str | Agent] = [self.pool if name == SELF else name for name in config.opponents]
        match = Match(self.scenario, config.games, opponents or None, threads=config.threads)
        self.opponents = match.opponents
        self.collector = Collector(match, capacity, self.standard_pose)

    @property
    def steps(self) -> int:
        return self.collector.steps

    def start(self) -> None:
        self.collector.start(self.config.seed, agents.load(DEFAULT, self.scenario))

    def start_from(self, network: Network, steps: int) -> None:
        super().start_from(network, steps)
        for version in range(len(self.pool.members)):
            self.pool.admit(network, version)
        self.collector.steps = steps
        self.start()

    def scalars(self) -> dict[str, float]:
        return self.collector.scalars()

    def validated(self, count: int) -> None:
        if self.pool.members:
            self.pool.admit(self.network, count)

    def stored(self, places: Array, rng: np.random.Generator) -> tuple[Tensor, Tensor, Tensor]:
        """The codes, masks and actions of rows in the experience."""
        experience = self.collector.experience
        actions = experience.links["action"][places].astype(np.int64)
        return self.examples(experience.codes.take(places, 0), experience.masks.take(places, 0), actions, rng)

    def modules(self) -> dict[str, torch.nn.Module]:
        return super().modules() | {
            f"pool{at}": member.network for at, member in enumerate(self.pool.members)
        }

    def state(self) -> State:
        return super().state() | nested("collector", self.collector.state())

    def restore(self, state: State) -> None:
        super().restore(state)
        self.collector.restore(part("collector", state))
