"""Sequences of one unit's consecutive rows in the buffer, through which a recurrent network is trained."""

import numpy as np
import torch

from agents.networks.memory import Recall
from envs.core.kernel import Array, Compiled
from train.learners.buffer import WAITING, ExperienceBuffer


def split(buffer: ExperienceBuffer, serials: Array, length: int) -> Array:
    """Cut rows into sequences of at most `length`, and return the serial number of each one's first row.

    `serials` must be in order, and hold every later row of the same units whose reward is known.
    """
    if not len(serials):
        return serials
    ages = np.zeros(buffer.count - serials[0], np.int64)
    _count_ages(buffer.links["next"][buffer.indices_from(serials[0])] - serials[0], ages)
    return serials[ages[serials - serials[0]] % length == 0]


def starting_at(
    buffer: ExperienceBuffer, firsts: Array, length: int, device: torch.device
) -> tuple[Array, Recall]:
    """Follow each of these rows for `length` rows, or until its unit ends or its reward is not known yet.

    Returns:
        The serial numbers of all those rows in the order that a `Recall` describes, and that `Recall`.
    """
    following = buffer.links["next"]
    table, serials = np.full((length, len(firsts)), WAITING), firsts
    for step in range(length):
        later = following[serials % buffer.capacity]
        is_known = (serials >= 0) & (later != WAITING)
        table[step, is_known], serials = serials[is_known], np.where(is_known, later, WAITING)
    table = table[:, np.argsort(-(table >= 0).sum(0), kind="stable")]
    counts = (table >= 0).sum(1)
    memories = torch.from_numpy(buffer.memories[table[0, : counts[0]] % buffer.capacity]).to(device)
    return table[table >= 0], Recall(memories, torch.from_numpy(counts[counts > 0]))


@Compiled
def _count_ages(following: Array, ages: Array) -> None:
    for row in range(len(following)):
        if following[row] > row:
            ages[following[row]] = ages[row] + 1
