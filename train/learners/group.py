"""What the processes of a data-parallel run exchange. `launch` starts them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor, distributed

from envs.core.kernel import Array
from train.learners.shared_memory import SharedMemory

T = TypeVar("T")

LOCAL_MEMORY: ContextVar[SharedMemory | None] = ContextVar("local_memory", default=None)
"""What the processes of `--jobs` share while they train."""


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
    memory: SharedMemory | None = None
    """If they are on one machine, it takes the place of `torch.distributed` for sums on the CPU."""

    @classmethod
    def of(cls, size: int) -> "Group":
        return cls(size, distributed.get_rank(), LOCAL_MEMORY.get()) if size > 1 else ALONE

    def share(self, total: int) -> int:
        """Return this process's part of a number, such as that of the games."""
        return len(range(self.index, total, self.size))

    def gathered(self, numbers: Sequence[float] | Array) -> Array:
        """Return the numbers of every process: float64, shape `(size, len(numbers))`."""
        table = np.zeros((self.size, len(numbers)))
        table[self.index] = numbers
        if self.size > 1:
            self._all_reduce(torch.from_numpy(table))
        return table

    def average(self, tensors: list[Tensor]) -> None:
        """Replace each tensor by its mean over the processes, in one exchange."""
        if self.size > 1:
            flat = torch.cat([tensor.ravel() for tensor in tensors]).div_(self.size)
            self._all_reduce(flat)
            for tensor, mean in zip(tensors, flat.split([each.numel() for each in tensors]), strict=True):
                tensor.copy_(mean.view(tensor.shape))

    def mapped(self, function: Callable[[Tensor], Tensor], tensors: Sequence[Tensor]) -> list[Tensor]:
        """Apply a function that keeps a tensor's shape to tensors which are the same in all processes.

        Where an exchange is quick, the processes share that work out, beginning with the largest tensor.
        """
        if not self.memory or len(tensors) < 2 or tensors[0].is_cuda:
            return list(map(function, tensors))
        sizes, loads = [tensor.numel() for tensor in tensors], np.zeros(self.size)
        flat = torch.zeros(sum(sizes))
        results = [part.view(tensor.shape) for part, tensor in zip(flat.split(sizes), tensors, strict=True)]
        for at in sorted(range(len(sizes)), key=lambda at: -sizes[at]):
            process = loads.argmin()
            loads[process] += sizes[at]
            if process == self.index:
                results[at].copy_(function(tensors[at]))
        self._all_reduce(flat)
        return results

    def broadcast(self, own: T) -> T:
        """Return what process 0 gave."""
        sent = [own]
        if self.size > 1:
            with _connected():
                distributed.broadcast_object_list(sent, 0, device=torch.device("cpu"))
        return sent[0]

    def collected(self, own: T) -> list[T]:
        """Return to process 0 what each process gave, and to the others an empty list."""
        if self.size == 1:
            return [own]
        everything: list[Any] = [] if self.index else [None] * self.size
        with _connected():
            distributed.gather_object(own, everything or None)
        return everything

    def _all_reduce(self, tensor: Tensor) -> None:
        with _connected():
            (self.memory if self.memory and not tensor.is_cuda else distributed).all_reduce(tensor)


ALONE = Group()


@contextmanager
def _connected() -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError:
        raise
    except (RuntimeError, OSError) as error:
        raise ProcessLost("another process of this run has ended, or cannot be reached") from error
