"""A learner that plays a stretch, learns from it and forgets it."""

from abc import abstractmethod
from typing import NamedTuple, TypeVar

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from envs.core.kernel import Array
from train.config import RolloutConfig
from train.learners.playing import PlayingLearner

R = TypeVar("R", bound=RolloutConfig)

MAX_ADVANTAGE = 5.0
"""In standard deviations. A few rows, such as a shipyard's among ships, may not drown all others."""


class Minibatch(NamedTuple):
    codes: Tensor
    masks: Tensor
    actions: Tensor
    notes: Tensor
    """What `act` returned for each row."""
    advantages: Tensor
    returns: Tensor


class RolloutLearner(PlayingLearner[R]):
    def __init__(self, config: R) -> None:
        super().__init__(config, 2 * config.rollout)

    @abstractmethod
    def act(self, logits: Tensor, rng: np.random.Generator) -> Array:
        """Step the collector, given its rows' logits. Returns notes on each row for `policy_losses`."""

    @abstractmethod
    def policy_losses(self, logits: Tensor, batch: Minibatch) -> tuple[Tensor, dict[str, Tensor]]:
        """Return the policy's part of the loss, and figures to log."""

    def learn(self, rng: np.random.Generator) -> dict[str, float]:
        config, experience = self.config, self.collector.experience
        first, values, notes = self.roll_out(rng)
        advantages, known = experience.advantages(first, values, config.gamma, config.gae_lambda)
        places = experience.places(first, experience.count)[known]
        if not len(places):
            return {}
        advantages, returns = advantages[known], (advantages + values)[known]
        spread = np.abs(advantages - advantages.mean()).mean() * np.sqrt(np.pi / 2) + 1e-8
        advantages = ((advantages - advantages.mean()) / spread).clip(-MAX_ADVANTAGE, MAX_ADVANTAGE)
        columns = (notes[known], advantages.astype(np.float32), returns)

        for _ in range(config.epochs):
            for chosen in np.array_split(
                rng.permutation(len(places)), max(1, len(places) // config.batch_size)
            ):
                batch = Minibatch(
                    *self.stored(places[chosen], rng), *(self.tensor(column[chosen]) for column in columns)
                )
                logits, estimates = self.network(batch.codes)
                policy_loss, figures = self.policy_losses(logits, batch)
                value_loss = 2 * functional.huber_loss(estimates, batch.returns)
                loss = policy_loss + config.value_weight * value_loss
                self.optimiser.descend(loss)
        figures |= {"loss": loss, "policy_loss": policy_loss, "value_loss": value_loss}
        return {f"train/{name}": value.item() for name, value in figures.items()}

    @torch.no_grad()
    def roll_out(self, rng: np.random.Generator) -> tuple[int, Array, Array]:
        """Play `rollout` rows. Returns the first one's serial number, and all values and notes from it on."""
        collector, experience = self.collector, self.collector.experience
        first = valued = experience.count - len(collector.codes)
        values: list[Array] = []
        notes: list[Array] = []
        while True:
            # The last rows of truncated units come before the rows that await actions, and need values too.
            codes = experience.codes.take(experience.places(valued, experience.count), 0)
            with self.without_gradients():
                logits, value = self.network(self.tensor(codes))
            values.append(value.cpu().numpy())
            if notes and valued - first >= min(self.config.rollout, self.config.steps):
                notes.append(np.zeros((len(codes), notes[0].shape[1]), np.float32))
                return first, np.concatenate(values), np.concatenate(notes)
            valued, ended = experience.count, len(codes) - len(collector.codes)
            noted = self.act(logits[ended:], rng)
            notes.append(np.pad(noted, ((ended, 0), (0, 0))) if ended else noted)
