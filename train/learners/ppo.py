"""Masked proximal policy optimisation."""

import copy

import numpy as np
import torch
from torch import Tensor

from agents.networks import masked
from agents.networks.sampling import draw
from envs.core.errors import InputError, unknown
from envs.core.kernel import Array
from train.config import PPOConfig
from train.learners.rollout import Minibatch, RolloutLearner

KEEP_WEIGHT = 10.0


class PPO(RolloutLearner[PPOConfig]):
    def __init__(self, config: PPOConfig) -> None:
        super().__init__(config)
        names = self.scenario.game.actions
        for name in config.keep:
            if name not in names:
                raise unknown("action", name, names)
        if config.keep and config.init is None:
            raise InputError("--keep needs --init: it keeps chances of that network")
        self.kept = self.tensor(np.isin(names, config.keep))
        self.first = copy.deepcopy(self.network).requires_grad_(False)

    def act(self, logits: Tensor, rng: np.random.Generator) -> Array:
        masks = self.tensor(self.collector.masks)
        actions = draw(masked(logits, masks).softmax(1).cpu().numpy(), rng.random(len(logits)))
        log_chances = self.log_policy(logits, masks).gather(1, self.tensor(actions)[:, None])
        self.collector.step(actions)
        return log_chances.cpu().numpy()

    def log_policy(self, logits: Tensor, masks: Tensor) -> Tensor:
        """Among the actions that are learnt."""
        return masked(logits, masks & ~self.kept).log_softmax(1)

    def policy_losses(self, logits: Tensor, batch: Minibatch) -> tuple[Tensor, dict[str, Tensor]]:
        config = self.config
        log_policy = self.log_policy(logits, batch.masks)
        changes = log_policy.gather(1, batch.actions[:, None])[:, 0] - batch.notes[:, 0]
        ratios = changes.where(~self.kept[batch.actions], 0).exp()
        clipped = ratios.clamp(1 - config.clip, 1 + config.clip)
        loss = -torch.minimum(ratios * batch.advantages, clipped * batch.advantages).mean()
        entropy = -(log_policy.exp() * log_policy).sum(1).mean()
        loss -= config.entropy_weight * (1 - self.progress) * entropy
        if config.keep:
            loss += self.drift(logits, batch)
        return loss, {"exploration": entropy}

    def drift(self, logits: Tensor, batch: Minibatch) -> Tensor:
        """The cross-entropy from the first network, over the kept actions and "any other"."""
        chosen = (batch.masks & self.kept).any(1).nonzero()[:, 0]
        masks = batch.masks[chosen]

        def coarse(logits: Tensor) -> Tensor:
            others = masked(logits, masks & ~self.kept).logsumexp(1, keepdim=True)
            return torch.cat([masked(logits, masks)[:, self.kept], others], 1).log_softmax(1)

        wanted = coarse(self.first(batch.codes[chosen])[0]).exp()
        return -KEEP_WEIGHT * (wanted * coarse(logits[chosen])).sum() / len(logits)

    def modules(self) -> dict[str, torch.nn.Module]:
        return super().modules() | {"first": self.first}
