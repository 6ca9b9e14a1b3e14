"""Cloning an agent that labels every row, whoever steers (DAgger)."""

import numpy as np
from torch import Tensor
from torch.nn import functional

from agents.networks import Network, masked
from envs.core.errors import InputError
from envs.core.kernel import Array
from envs.core.match.memory import memory_of, memory_restorer
from envs.core.scenario import Scenario
from envs.core.view import Layout
from train.config import ImitateConfig
from train.imitation.demonstrations import load_teacher
from train.learners.rollout import Minibatch, RolloutLearner
from train.runs.checkpoint import State, nested, part

RARE, RARE_WEIGHT = 0.01, 5.0
"""Labels with less than this share count this many times: orders such as building decide games."""


def label_weights(labels: Array) -> Array:
    return np.where(np.bincount(labels)[labels] < RARE * len(labels), RARE_WEIGHT, 1).astype(np.float32)


def cloning_losses(
    logits: Tensor, masks: Tensor, labels: Tensor, weights: Tensor | float = 1.0
) -> tuple[Tensor, dict[str, Tensor]]:
    """The cross-entropy and the accuracy over the rows whose label is a legal action."""
    logits, legal = masked(logits, masks), masks.gather(1, labels[:, None])[:, 0]
    count = legal.sum().clamp(min=1)
    loss = (weights * functional.cross_entropy(logits, labels, reduction="none")).where(
        legal, 0
    ).sum() / count
    return loss, {"accuracy": (logits.argmax(1) == labels).sum() / count}


def is_playable(network: Network, layout: Layout, codes: Array, labels: Array) -> Array:
    """By row: false where the network follows the view's advice and the label goes against it."""
    playable = np.ones(len(labels), np.bool_)
    for action, flag in layout.advice.items() if network.design.follows_advice else ():
        playable &= (labels != action) | (codes[:, flag] != 0)
    return playable


class Imitation(RolloutLearner[ImitateConfig]):
    def scenario_to_learn(self) -> Scenario:
        """A teacher that reads a view passes it on to its clone."""
        scenario = super().scenario_to_learn()
        self.teacher = load_teacher(self.config.teacher, scenario)
        shared = scenario.seen_by(self.teacher.options) if self.teacher.options else scenario
        if "frames" in scenario.given and (frames := shared.options.frames) != scenario.options.frames:
            raise InputError(f"the teacher reads frames={frames}, and its clone must see the same")
        return shared

    def start(self) -> None:
        self.collector.start(self.config.seed, self.teacher)

    def signal(self) -> str:
        return f"teacher {self.config.teacher}, {super().signal()}"

    def act(self, logits: Tensor, rng: np.random.Generator) -> Array:
        collector, config = self.collector, self.config
        labels = collector.advice(self.teacher)
        playable = is_playable(self.network, self.scenario.layout, collector.codes, labels)
        own = masked(logits, self.tensor(collector.masks)).cpu().numpy().argmax(1)
        steered = (collector.match.rows.game + 1) / config.games * config.teacher_fraction <= self.progress
        collector.step(np.where(steered, own, labels), labels)
        return (playable * label_weights(labels))[:, None]

    def policy_losses(self, logits: Tensor, batch: Minibatch) -> tuple[Tensor, dict[str, Tensor]]:
        return cloning_losses(logits, batch.masks, batch.actions, batch.notes[:, 0])

    def state(self) -> State:
        return super().state() | nested("teacher", memory_of(self.teacher))

    def restore(self, state: State) -> None:
        super().restore(state)
        self.teacher.start(self.config.games)
        memory_restorer(self.teacher, part("teacher", state))()
