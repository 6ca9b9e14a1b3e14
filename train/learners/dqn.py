"""Dueling, double, n-step, masked deep Q-learning."""

import copy

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from agents.networks import Network, masked
from envs.core.scenario import Scenario
from train.learner import Learner
from train.recipes import DQNConfig
from train.sampling import draw, explore
from train.state import State


def action_values(network: Network, codes: Tensor, actions: Tensor) -> Tensor:
    advantages, values = network(codes)
    return values + advantages.gather(1, actions[:, None])[:, 0] - advantages.mean(1)


class DQN(Learner[DQNConfig]):
    def __init__(self, config: DQNConfig, scenario: Scenario) -> None:
        super().__init__(config, scenario, config.buffer_size)
        self.target = copy.deepcopy(self.network).requires_grad_(False)
        self.updates = 0

    def learn(self, rng: np.random.Generator) -> dict[str, float]:
        config, collector = self.config, self.collector
        explored = min(1.0, self.progress / config.exploration_fraction)
        epsilon = 1 + explored * (config.final_exploration - 1)
        with torch.no_grad():
            advantages = masked(self.network(self.tensor(collector.codes))[0], self.tensor(collector.masks))
        temperature = config.temperature * (1 - self.progress * config.cool)
        actions = draw((advantages / temperature).softmax(1).cpu().numpy(), rng)
        collector.step(explore(actions, collector.masks, epsilon, rng))

        scalars = {"train/exploration": epsilon}
        while (
            self.updates
            < (collector.steps - config.learning_starts) * config.replay_ratio / config.batch_size
        ):
            if self.updates % config.target_every == 0:
                self.target.load_state_dict(self.network.state_dict())
            scalars |= self.update(rng)
            self.updates += 1
        return scalars

    @torch.no_grad()
    def greedy(self, codes: Tensor, masks: Tensor) -> Tensor:
        return masked(self.network(codes)[0], masks).argmax(1)

    def update(self, rng: np.random.Generator) -> dict[str, float]:
        config = self.config
        sample = self.collector.experience.sample(rng, config.batch_size, config.n_steps, config.gamma)
        if not len(sample.rows):
            return {}
        codes, masks, actions = self.examples(sample.rows, rng)
        codes_ahead, masks_ahead, _ = self.examples(sample.ahead, rng)
        T = config.temperature * (1 - self.progress * config.cool)

        def adv(A, m, a):
            p = (masked(A.detach(), m) / T).softmax(1)
            return A.gather(1, a[:, None])[:, 0] - (p * A).sum(1)

        A2, values_ahead = self.target(codes_ahead)
        if config.double:
            values_ahead = values_ahead + adv(A2, masks_ahead, self.greedy(codes_ahead, masks_ahead))
        targets = self.tensor(sample.total) + self.tensor(sample.discount) * values_ahead
        advantages, values = self.network(codes)
        a = adv(advantages, masks, actions)
        a = a.detach() * (1 - config.gap) + config.boost * (a - a.detach())
        loss = functional.huber_loss(values + a, targets)
        self.descend(loss)
        return {"train/loss": loss.item()}

    def modules(self) -> dict[str, torch.nn.Module]:
        return super().modules() | {"target": self.target}

    def state(self) -> State:
        return super().state() | {"updates": np.array([self.updates])}

    def restore(self, state: State) -> None:
        super().restore(state)
        self.updates = int(state["updates"][0])
