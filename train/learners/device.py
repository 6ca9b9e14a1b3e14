"""The device on which a network learns, and copies from it that the CPU need not wait for."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor

from envs.core.errors import InputError
from envs.core.kernel import Array


def chosen_device(name: str, body: str, process: int) -> torch.device:
    """Return what `--device` means for a network's body. The processes of a machine share out its GPUs."""
    if name == "cuda" and not torch.cuda.is_available():
        raise InputError("--device cuda was asked for, and torch finds no GPU")
    if name == "cuda" or (name == "auto" and body != "mlp" and torch.cuda.is_available()):
        return torch.device("cuda", (torch.cuda.current_device() + process) % torch.cuda.device_count())
    return torch.device("cpu")


class Download:
    """A tensor on its way to the CPU. Work that a GPU is given later does not delay it."""

    def __init__(self, tensor: Tensor) -> None:
        self._copy = tensor.to("cpu", non_blocking=True)
        self._done = torch.cuda.current_stream(tensor.device).record_event() if tensor.is_cuda else None

    def result(self) -> Array:
        if self._done:
            self._done.synchronize()
        return self._copy.numpy()


@contextmanager
def device_memory() -> Iterator[None]:
    """Turn torch's paragraph about a full GPU into the `MemoryError` that commands report in one line."""
    try:
        yield
    except torch.OutOfMemoryError as error:
        advice = "lower --batch-size, --rollout or --games, or use --device cpu"
        raise MemoryError(f"The GPU is full: {advice}.") from error
