"""The rows that an on-policy algorithm plays between two rounds of learning."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from agents.networks.memory import Recall
from envs.core.kernel import Array
from train.learners import sequences
from train.learners.buffer import WAITING
from train.learners.collector import Collector
from train.learners.learner import Learner


class Minibatch(NamedTuple):
    """The rows of one gradient step, on the learner's device."""

    rows: Tensor
    """Their positions in the arrays that `Rollout.finish` returned."""
    observations: Tensor
    masks: Tensor
    actions: Tensor
    recall: Recall | None
    """What to give to the network beside the observations."""


class Rollout:
    """The collector's buffer from the rows that now await actions onwards, with the value of each row.

    Call `predict` and then `step` until it `is_full`, then call `finish`, and learn from `batches`. What
    goes to a GPU for acting stays there for learning. Each process of a group plays its share of `size` rows.
    """

    logits: Tensor
    """After `finish`: the unmasked logits with which each row was played."""
    masks: Tensor
    actions: Tensor
    extras: Array
    """After `finish`: the number that `step` was given for each row, or 0."""

    def __init__(self, learner: Learner, collector: Collector, size: int) -> None:
        self._learner, self._collector, self._buffer = learner, collector, collector.buffer
        self._first = self._buffer.count - len(collector.rows)
        self._next = self._first  # the first row that has no value yet
        self._end = self._first + max(1, learner.group.share(min(size, learner.config.steps)))
        self._outputs: list[tuple[Tensor, Tensor]] = []
        self._uploaded: list[Tensor] = []
        self._extras: dict[int, Array] = {}

    @property
    def is_full(self) -> bool:
        return self._next >= self._end

    def predict(self) -> Iterator[tuple[Tensor, Tensor]]:
        """For each of the collector's matches, yield the unmasked logits and the masks of its waiting rows.

        The final observations of truncated units lie before those rows, and get their values too.
        """
        learner, collector = self._learner, self._collector
        waiting = self._buffer.count - len(collector.rows)
        for span in collector.spans:
            indices = np.arange(self._next, waiting + span.stop) % self._buffer.capacity
            observations = learner.tensor(self._buffer.observations.take(indices, 0))
            logits, values = collector.predict_rows(learner, observations, indices, span)
            self._next += len(indices)
            self._outputs.append((logits, values))
            if observations.is_cuda:
                self._uploaded.append(observations)
            masks = collector.waiting.masks[span]
            yield logits[len(indices) - len(masks) :], learner.tensor(masks)

    def step(
        self, actions: Iterable[Array], extras: Array | None = None, labels: Array | None = None
    ) -> None:
        """Call `Collector.step_each`, and keep a float of `extras` with each row, such as its weight."""
        if extras is not None:
            self._extras[self._buffer.count - len(extras) - self._first] = extras
        self._collector.step_each(actions, labels)

    def finish(self, gamma: float, gae_lambda: float) -> tuple[Array, Array, Array]:
        """Bootstrap from the newest rows, and estimate advantages by the GAE of `buffer.py`.

        Returns:
            For each row whose reward is known: its index in the buffer, its advantage, and its return, which
            is the advantage plus the value.
        """
        buffer, tensor = self._buffer, self._learner.tensor
        list(self.predict())
        logits, on_device = (torch.cat(column) for column in zip(*self._outputs, strict=True))
        values, extras = on_device.cpu().numpy(), np.zeros(len(on_device), np.float32)
        for at, numbers in self._extras.items():
            extras[at : at + len(numbers)] = numbers
        advantages = buffer.advantages(self._first, values, gamma, gae_lambda)
        indices = buffer.indices_from(self._first)
        known = np.flatnonzero(buffer.links["next"][indices] != WAITING)
        self._serials, self._indices = self._first + known, indices[known]

        self.logits, self.extras = logits[tensor(known)], extras[known]
        self.masks = tensor(buffer.masks[self._indices])
        self.actions = tensor(buffer.links["action"][self._indices].astype(np.int64))
        if self._uploaded:
            self._observations, self._places = torch.cat(self._uploaded), tensor(known)
        else:
            self._observations, self._places = tensor(buffer.observations), tensor(self._indices)
        self._outputs, self._uploaded = [], []
        buffer.oldest = buffer.count - len(self._collector.rows)  # no checkpoint needs the others
        return self._indices, advantages[known], (advantages + values)[known]

    def batches(self, size: int, epochs: int, rng: np.random.Generator) -> Iterator[Minibatch]:
        """For each epoch, shuffle the rows of `finish`, and split them into batches of about `size`.

        A recurrent network gets whole sequences of a unit's rows, and the memories with which they began.
        All processes of a group get the same number of batches, which together have that size.
        """
        learner, serials, length = self._learner, self._serials, self._learner.config.sequence_length
        is_recurrent = learner.network.is_recurrent
        firsts = sequences.split(self._buffer, serials, length) if is_recurrent else serials
        rows, most = learner.group.gathered([len(serials), len(firsts)]).T
        count = int(min(max(rows.sum() // size, 1), most.min()))
        for _ in range(epochs if count else 0):
            for batch in np.array_split(rng.permutation(len(firsts)), count):
                if is_recurrent:
                    chosen, recall = sequences.starting_at(
                        self._buffer, firsts[batch], length, learner.device
                    )
                    yield self._minibatch(serials.searchsorted(chosen), recall, rng)
                else:
                    yield self._minibatch(batch, None, rng)

    def _minibatch(self, batch: Array, recall: Recall | None, rng: np.random.Generator) -> Minibatch:
        learner = self._learner
        rows = learner.tensor(batch)
        if learner.config.symmetry == "augment":
            return Minibatch(rows, *learner.minibatch(*self._buffer.take(self._indices[batch]), rng), recall)
        observations = self._observations.index_select(0, self._places.index_select(0, rows))
        masks, actions = self.masks.index_select(0, rows), self.actions.index_select(0, rows)
        return Minibatch(rows, observations, masks, actions, recall)
