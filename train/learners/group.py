"""What the processes of a data-parallel run exchange. `launch` starts them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor, distributed

from envs.core.kernel import Array

T = TypeVar("T")


class ProcessLost(ConnectionError):
    """Another process of the run has ended, or cannot be reached."""


@dataclass(frozen=True)
class Group:
    """The processes that train one network, as one of them sees it. By default it is alone.

    All of them must call the same methods in the same order.
    """

    size: int = 1
    index: int = 0
    """What `torch.distributed` calls the rank. Only process 0 writes to the run's folder."""

    @classmethod
    def of(cls, size: int) -> "Group":
        return cls(size, distributed.get_rank()) if size > 1 else ALONE

    def share(self, total: int) -> int:
        """Return this process's part of a number, such as that of the games."""
        return len(range(self.index, total, self.size))

    def gathered(self, numbers: Sequence[float] | Array) -> Array:
        """Return the numbers of every process: float64, shape `(size, len(numbers))`."""
        table = np.zeros((self.size, len(numbers)))
        table[self.index] = numbers
        if self.size > 1:
            with _connected():
                distributed.all_reduce(torch.from_numpy(table))
        return table

    def average(self, tensors: list[Tensor]) -> None:
        """Replace each tensor by its mean over the processes, in one exchange."""
        if self.size > 1:
            flat = torch.cat([tensor.ravel() for tensor in tensors]).div_(self.size)
            with _connected():
                distributed.all_reduce(flat)
            for tensor, mean in zip(tensors, flat.split([each.numel() for each in tensors]), strict=True):
                tensor.copy_(mean.view(tensor.shape))

    def collected(self, own: T) -> list[T]:
        """Return to process 0 what each process gave, and to the others an empty list."""
        if self.size == 1:
            return [own]
        everything: list[Any] = [] if self.index else [None] * self.size
        with _connected():
            distributed.gather_object(own, everything or None)
        return everything


ALONE = Group()


@contextmanager
def _connected() -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError:
        raise
    except RuntimeError as error:
        raise ProcessLost("another process of this run has ended, or cannot be reached") from error
