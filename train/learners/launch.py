"""Joins the processes of a data-parallel run: those that `--jobs` starts, or those that `torchrun` has."""

import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import wraps
from pathlib import Path
from subprocess import PIPE
from typing import IO, Any, TypeVar, cast

import cloudpickle
import psutil
from torch import cuda, distributed

from envs.core.errors import InputError
from envs.registry import load_plugins
from eval.cli.command import reporting_errors
from eval.workers import end_with
from train import recipes
from train.config import PPOConfig
from train.learners.group import LOCAL_MEMORY, ProcessLost
from train.learners.shared_memory import SharedMemory

Trainer = TypeVar("Trainer", bound=Callable[..., Path])

_INTERFACE = "GLOO_SOCKET_IFNAME"
_EXIT_SECONDS = 5.0
_READY = b"contestgym is ready\n"
"""Ends what a process has printed while it started. From then on its pipes carry only the signals of sums."""


def data_parallel(train: Trainer) -> Trainer:
    """Make a trainer run in `config.jobs` processes, or in all of `torchrun`'s. It gets a checked config."""

    @wraps(train)
    def launched(config: PPOConfig, *args: Any, **keywords: Any) -> Path:
        config = recipes.checked(config)
        if distributed.is_available() and distributed.is_torchelastic_launched():
            config, joined = _under_torchrun(config), _torchrun_group()
        elif config.jobs > 1:
            joined = _local_group(train, config)
        else:
            return train(config, *args, **keywords)
        with joined:
            return train(config, *args, **keywords)

    return cast(Trainer, launched)


def _under_torchrun(config: PPOConfig) -> PPOConfig:
    size = int(os.environ["WORLD_SIZE"])
    if config.jobs != size and (config.resume or config.jobs > 1):
        raise InputError(f"the run has --jobs {config.jobs}, and torchrun started {size} processes")
    return replace(config, jobs=size)


@contextmanager
def _torchrun_group() -> Iterator[None]:
    """It leaves a group that the user's own program has set up as it is."""
    with ExitStack() as stack:
        if not distributed.is_initialized():
            distributed.init_process_group("cpu:gloo,cuda:nccl" if _has_nccl() else "gloo")
            stack.callback(distributed.destroy_process_group)
        yield


def _has_nccl() -> bool:
    """NCCL needs a GPU for each process of the machine."""
    return distributed.is_nccl_available() and cuda.device_count() >= int(os.environ["LOCAL_WORLD_SIZE"])


@contextmanager
def _local_group(train: Callable[..., Path], config: PPOConfig) -> Iterator[None]:
    """Start the other processes, and be process 0. They end with the block, however that ends."""
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        folder, others, pipes = Path(name), {}, []
        (folder / "work").write_bytes(cloudpickle.dumps((train, config)))
        SharedMemory.create(folder / "memory", config.jobs)
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        for index in range(1, config.jobs):
            with (folder / f"{index}.log").open("wb") as log:
                command = [sys.executable, "-m", __name__, name, str(index), str(os.getpid())]
                other = subprocess.Popen(
                    command, bufsize=0, env=environment, stdin=PIPE, stdout=PIPE, stderr=log
                )
            others[index] = stack.enter_context(other)
            pipes.append((cast(IO[bytes], other.stdout), cast(IO[bytes], other.stdin)))
            stack.callback(other.kill)
        try:
            # Joining would wait half an hour for a process that has failed to start.
            if not all(any(line.endswith(_READY) for line in pipe) for pipe, _ in pipes):
                raise ProcessLost("another process of this run did not start")
            descriptors = [(reading.fileno(), writing.fileno()) for reading, writing in pipes]
            with _on_loopback(folder, 0, config.jobs), _sharing_memory(folder, 0, descriptors):
                yield
        except ProcessLost as error:
            for _, pipe in pipes:  # the healthy processes then end too
                pipe.close()
            raise ProcessLost(_cause(others, folder) or error) from None


def _cause(others: dict[int, subprocess.Popen[bytes]], folder: Path) -> str | None:
    """Say which process has failed, and how."""
    for index, other in others.items():
        with suppress(subprocess.TimeoutExpired):
            if status := other.wait(_EXIT_SECONDS):
                lines = (
                    (folder / f"{index}.log").read_text(errors="replace").splitlines() if status > 0 else []
                )
                cause = lines[-1].removeprefix("error: ") if lines else f"its exit status is {status}"
                return f"process {index} of this run has ended: {cause}"
    return None


@contextmanager
def _on_loopback(folder: Path, index: int, size: int) -> Iterator[None]:
    """Join a group that meets in a file. By itself, gloo would listen on the address of the host's name."""
    interfaces, before = psutil.net_if_addrs().items(), os.environ.pop(_INTERFACE, None)
    os.environ[_INTERFACE] = next(name for name, own in interfaces if "127.0.0.1" in [a.address for a in own])
    try:
        store = distributed.FileStore(str(folder / "store"), size)
        distributed.init_process_group("gloo", store=store, rank=index, world_size=size)
    finally:
        del os.environ[_INTERFACE]
        os.environ.update({} if before is None else {_INTERFACE: before})
    try:
        yield
    finally:
        distributed.destroy_process_group()


@contextmanager
def _sharing_memory(folder: Path, index: int, pipes: list[tuple[int, int]]) -> Iterator[None]:
    token = LOCAL_MEMORY.set(SharedMemory(folder / "memory", index, pipes))
    try:
        yield
    finally:
        LOCAL_MEMORY.reset(token)


def _follow(folder: Path, index: int, parent: int) -> None:
    """Be one of the processes that `_local_group` starts."""
    end_with(parent)
    from_first, to_first = os.dup(0), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # so that a user's code cannot disturb those pipes
    os.dup2(2, 1)
    load_plugins()
    train, config = pickle.loads((folder / "work").read_bytes())
    os.write(to_first, _READY)
    with (
        _on_loopback(folder, index, config.jobs),
        _sharing_memory(folder, index, [(from_first, to_first)]),
        suppress(ProcessLost, KeyboardInterrupt),
    ):
        train(config)


if __name__ == "__main__":
    with reporting_errors():
        _follow(Path(sys.argv[1]), *map(int, sys.argv[2:]))
