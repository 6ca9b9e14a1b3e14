"""Dueling, double, n-step, masked deep Q-learning."""

import copy

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from agents.networks import Network, masked
from agents.networks.sampling import draw
from train.config import DQNConfig
from train.learners.playing import PlayingLearner
from train.runs.checkpoint import State

COOLING = 0.8


class DQN(PlayingLearner[DQNConfig]):
    GAIN = 0.6  # the gaps between actions are small, and a smooth start keeps noise from hiding them

    def __init__(self, config: DQNConfig) -> None:
        super().__init__(config, config.buffer_size)
        self.target = copy.deepcopy(self.network).requires_grad_(False)
        self.updates = 0

    @property
    def temperature(self) -> float:
        return self.config.temperature * (1 - COOLING * self.progress)

    def start_from(self, network: Network, steps: int) -> None:
        """The replay buffer is empty, so learning waits for new rows as it did at first."""
        super().start_from(network, steps)
        config = self.config
        self.target.load_state_dict(self.network.state_dict())
        first = steps + min(config.learning_starts, (config.steps - steps) // 2)
        self.updates = max(0, int((first - config.learning_starts) * config.replay_ratio / config.batch_size))

    def learn(self, rng: np.random.Generator) -> dict[str, float]:
        config, collector = self.config, self.collector
        with self.without_gradients():
            preferences, _ = self.network(self.tensor(collector.codes))
            chances = self.policy(preferences, self.tensor(collector.masks)).cpu().numpy()
        collector.step(draw(chances, rng.random(len(chances))))

        # Exploration is logged as the chance of an action other than the best.
        scalars = {"train/exploration": 1 - float(chances.max(1).mean())} if len(chances) else {}
        loss = None
        while self.updates < (self.steps - config.learning_starts) * config.replay_ratio / config.batch_size:
            if self.updates % config.target_every == 0:
                self.target.load_state_dict(self.network.state_dict())
            loss = self.update(rng)
            self.updates += 1
        return scalars if loss is None else scalars | {"train/loss": loss.item()}

    def update(self, rng: np.random.Generator) -> Tensor | None:
        """Take a gradient step and return its loss, unless all the rows drawn still wait."""
        config = self.config
        sample = self.collector.experience.sample(rng, config.batch_size, config.n_steps, config.gamma)
        if not len(sample.rows):
            return None
        with self.without_gradients():
            codes, masks, _ = self.stored(sample.ahead, rng)
            best = masked(self.network(codes)[0], masks).argmax(1)
            preferences, values = self.target(codes)
            ahead = values + self.advantages(preferences, masks, best)
        targets = self.tensor(sample.total) + self.tensor(sample.discount) * ahead

        codes, masks, actions = self.stored(sample.rows, rng)
        preferences, values = self.network(codes)
        advantages = self.advantages(preferences, masks, actions)
        # The same numbers, with a gradient that is `advantage_weight` times as large.
        advantages = torch.lerp(advantages.detach(), advantages, config.advantage_weight)
        loss = functional.huber_loss(values + advantages, targets)
        self.optimiser.descend(loss)
        return loss.detach()

    def policy(self, preferences: Tensor, masks: Tensor) -> Tensor:
        return (masked(preferences.detach(), masks) / self.temperature).softmax(1)

    def advantages(self, preferences: Tensor, masks: Tensor, actions: Tensor) -> Tensor:
        """Centred on the policy, not on the plain mean, so that an error in the value moves none."""
        centres = (self.policy(preferences, masks) * preferences).sum(1)
        return preferences.gather(1, actions[:, None])[:, 0] - centres

    def modules(self) -> dict[str, torch.nn.Module]:
        return super().modules() | {"target": self.target}

    def state(self) -> State:
        return super().state() | {"updates": np.array([self.updates])}

    def restore(self, state: State) -> None:
        super().restore(state)
        self.updates = int(state["updates"][0])
