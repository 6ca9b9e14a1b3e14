"""The rows that an on-policy algorithm plays between two rounds of learning."""

from collections.abc import Iterator

import numpy as np
from torch import Tensor

from agents.networks.memory import Recall
from envs.core.kernel import Array
from train.learners import sequences
from train.learners.buffer import WAITING
from train.learners.collector import Collector
from train.learners.learner import Learner


class Rollout:
    """The collector's buffer from the rows that now await actions onwards, with the value of each row.

    Call `predict` and then `step` until it `is_full`, then call `finish`, and learn from `batches`.
    """

    def __init__(self, learner: Learner, collector: Collector, size: int) -> None:
        self._learner, self._collector, self._buffer = learner, collector, collector.buffer
        self._first = self._buffer.count - len(collector.waiting.masks)
        self._next = self._first  # the first row that has no value yet
        self._end = self._first + min(size, learner.config.steps)
        self._values: list[Array] = []
        self._extras: list[Array] = []

    @property
    def is_full(self) -> bool:
        return self._next >= self._end

    def predict(self) -> Tensor:
        """Record the values of the new rows, and return the unmasked logits of those that await actions.

        The other new rows come first. They are the final observations of truncated units.
        """
        logits, values = self._collector.predict(self._learner, self._next)
        self._values.append(values.cpu().numpy())
        self._next = self._buffer.count
        truncated = len(logits) - len(self._collector.waiting.masks)
        self._extras.append(np.zeros(truncated, np.float32))
        return logits[truncated:]

    def step(self, actions: Array, extras: Array, labels: Array | None = None) -> None:
        """Step the collector, and keep a float32 of `extras` with each row, such as its log-probability."""
        self._extras.append(extras)
        self._collector.step(actions, labels)

    def finish(self, gamma: float, gae_lambda: float) -> tuple[Array, Array, Array, Array]:
        """Bootstrap from the newest rows, and estimate advantages by the GAE of `buffer.py`.

        Returns:
            For each row whose reward is known: its index in the buffer, its advantage, its return (the
            advantage plus the value), and its number from `extras`.
        """
        self._extras.append(np.zeros(len(self.predict()), np.float32))
        values, extras = np.concatenate(self._values), np.concatenate(self._extras)
        advantages = self._buffer.advantages(self._first, values, gamma, gae_lambda)
        indices = self._buffer.indices_from(self._first)
        known = self._buffer.links["next"][indices] != WAITING
        self._known = self._first + np.flatnonzero(known)
        self._buffer.oldest = self._buffer.count - len(self._collector.rows)  # no checkpoint needs the others
        return indices[known], advantages[known], (advantages + values)[known], extras[known]

    def batches(
        self, size: int, epochs: int, rng: np.random.Generator
    ) -> Iterator[tuple[Array, Recall | None]]:
        """For each epoch, shuffle the rows of `finish`, and split them into batches of about `size`.

        A recurrent network gets whole sequences of a unit's rows, and the memories with which they began.

        Yields:
            Positions in the arrays that `finish` returned, and the `recall` to give to the network.
        """
        serials, length = self._known, self._learner.config.sequence_length
        is_recurrent = self._learner.network.is_recurrent
        firsts = sequences.split(self._buffer, serials, length) if is_recurrent else serials
        for _ in range(epochs if len(serials) else 0):
            for batch in np.array_split(
                rng.permutation(len(firsts)), np.clip(len(serials) // size, 1, len(firsts))
            ):
                if is_recurrent:
                    rows, recall = sequences.starting_at(
                        self._buffer, firsts[batch], length, self._learner.device
                    )
                    yield serials.searchsorted(rows), recall
                else:
                    yield batch, None
