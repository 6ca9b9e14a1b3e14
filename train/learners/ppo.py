"""Masked proximal policy optimisation."""

import numpy as np
import torch
from torch import Tensor

from agents.networks import masked
from envs.core.kernel import Array
from envs.core.scenario import Scenario
from train.learner import Learner
from train.recipes import PPOConfig
from train.sampling import draw


class PPO(Learner[PPOConfig]):
    def __init__(self, config: PPOConfig, scenario: Scenario) -> None:
        super().__init__(config, scenario, 2 * config.rollout + 4 * config.games)

    def learn(self, rng: np.random.Generator) -> dict[str, float]:
        config, experience = self.config, self.collector.experience
        first, values, log_chances = self.roll_out(rng)
        advantages, known = experience.advantages(first, values, config.gamma, config.gae_lambda)
        places = experience.places(first, experience.count)[known]
        advantages, returns = advantages[known], (advantages + values)[known]
        if not len(places):
            return {}
        advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
        targets = np.stack([log_chances[known], advantages, returns])

        for _ in range(config.epochs):
            for chosen in np.array_split(
                rng.permutation(len(places)), max(1, len(places) // config.batch_size)
            ):
                losses = self.update(*self.examples(places[chosen], rng), *self.tensor(targets[:, chosen]))
        return {f"train/{name}": value.item() for name, value in losses.items()}

    @torch.no_grad()
    def roll_out(self, rng: np.random.Generator) -> tuple[int, Array, Array]:
        """Play `rollout` rows.

        Returns the first row's serial number, and from it on each row's value and its action's log-chance.
        """
        collector, experience = self.collector, self.collector.experience
        first, end = experience.count - len(collector.codes), collector.steps + self.config.rollout
        values, log_chances = [], []
        valued = first
        while True:
            # Truncated units' last rows come before the rows that await actions, and need values too.
            places, waiting = experience.places(valued, experience.count), len(collector.codes)
            logits, value = self.network(self.tensor(experience.codes.take(places, 0)))
            values.append(value.cpu().numpy())
            log_chances.append(np.zeros(len(places), np.float32))
            if collector.steps >= end:
                return first, np.concatenate(values), np.concatenate(log_chances)
            valued, acting = experience.count, slice(len(places) - waiting, None)
            log_policy = masked(logits[acting], self.tensor(collector.masks)).log_softmax(1).cpu().numpy()
            actions = draw(np.exp(log_policy), rng)
            log_chances[-1][acting] = log_policy[np.arange(waiting), actions]
            collector.step(actions)

    def update(
        self,
        codes: Tensor,
        masks: Tensor,
        actions: Tensor,
        old_log_chances: Tensor,
        advantages: Tensor,
        returns: Tensor,
    ) -> dict[str, Tensor]:
        config = self.config
        logits, values = self.network(codes)
        log_policy = masked(logits, masks).log_softmax(1)
        ratios = (log_policy.gather(1, actions[:, None])[:, 0] - old_log_chances).exp()
        clipped = ratios.clamp(1 - config.clip, 1 + config.clip)
        policy_loss = -torch.minimum(ratios * advantages, clipped * advantages).mean()
        value_loss = (values - returns).square().mean()
        entropy = -(log_policy.exp() * log_policy).sum(1).mean()
        entropy_weight = config.entropy_weight * (1 - self.progress)
        loss = policy_loss + config.value_weight * value_loss - entropy_weight * entropy
        self.descend(loss)
        return {"loss": loss, "policy_loss": policy_loss, "value_loss": value_loss, "exploration": entropy}
