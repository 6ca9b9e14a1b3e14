"""How much of an entrant's time is matrix products, as a share of what the core could do in that time."""

import time
from collections.abc import Callable
from typing import TypeVar

import torch
from torch.utils.flop_counter import FlopCounterMode

from train.learners.learner import torch_settings

T = TypeVar("T")

_SIDE, _TRIES = 1024, 8


def counted(work: Callable[[], T]) -> tuple[T, int]:
    """Return the result of `work`, and the floating-point operations of all its matrix products."""
    with FlopCounterMode(display=False) as counter:
        result = work()
    return result, counter.get_total_flops()


@torch_settings(threads=1, convolutions=False)
def peak() -> float:
    """Return the most operations a second that one core reaches in a large float32 product."""
    matrix, seconds = torch.ones(_SIDE, _SIDE), []
    for _ in range(_TRIES):
        started = time.process_time()
        matrix @ matrix
        seconds.append(time.process_time() - started)
    return 2 * _SIDE**3 / max(min(seconds), 1e-9)
