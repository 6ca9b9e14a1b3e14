"""Spread calls over processes of this machine, or over a Ray cluster, through joblib.

Begin with `started`, which yields the `Workers` that comparisons, leagues and trainers take.
"""

import os
import pickle
import signal
import threading
import time
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypeVar

import tyro

from envs.core.errors import InputError
from envs.core.process.threads import available_cores, keep_to
from envs.core.settings import between, check
from envs.registry import load_plugins
from eval.cli import extras, streams

T = TypeVar("T")

ALL, MAX_JOBS = -1, 4096
RETRIES = 3
"""How often the calls of a worker that died are made again."""
_DIED = "workers died {} times: is there memory for so many --jobs?"
_DESCRIPTORS = 4  # that the command holds for a worker, also while it is being replaced

Jobs = Annotated[
    Annotated[int, between(ALL, MAX_JOBS)] | None,
    tyro.conf.arg(
        help="Worker processes; -1 is one for each core. By default 1, or with --ray the cluster's cores. "
        "It never changes a result."
    ),
]
RayAddress = Annotated[
    str | None,
    tyro.conf.arg(metavar="ADDRESS", help="Send the work to this Ray cluster: HOST:PORT, or auto."),
]


@dataclass(frozen=True)
class Workers:
    """The processes that make calls: this one alone, others on this machine, or a cluster's."""

    count: int = 1
    """How many calls run at once."""
    backend: Any = None
    """A back end of joblib, or `None` for this process."""
    cores: int = 1
    """The cores of each worker, which bound how many of its contest bots think at once."""

    @property
    def is_in_process(self) -> bool:
        return self.backend is None

    def threads(self, asked: int | None = None) -> int | None:
        """Return the threads for a batch of games. A worker gets one, unless more are asked for."""
        return asked if self.is_in_process else asked or 1

    def shares(self, items: int, most: int | None = None) -> list[slice]:
        """Cut a list into a piece for each worker, or into more if a piece may hold only `most`."""
        size = max(1, min(-(-items // self.count), most or items))
        return [slice(first, first + size) for first in range(0, items, size)]

    def map(self, function: Callable[..., T], calls: Sequence[Sequence[Any]]) -> list[T]:
        """Call `function` with each list of arguments, and return the results in order."""
        results = dict(self.as_completed(function, calls))
        return [results[index] for index in range(len(calls))]

    def as_completed(
        self, function: Callable[..., T], calls: Sequence[Sequence[Any]]
    ) -> Iterator[tuple[int, T]]:
        """Yield each call's index and result exactly once, as it ends. A dead worker's calls are repeated."""
        if self.is_in_process:
            yield from ((index, function(*args)) for index, args in enumerate(calls))
            return
        from joblib import Parallel, delayed
        from joblib.externals.loky.process_executor import TerminatedWorkerError

        left = dict(enumerate(calls))
        for _ in range(1 + RETRIES):
            parallel = Parallel(
                self.count, self.backend, return_as="generator_unordered", batch_size=1, max_nbytes=None
            )
            tasks = [
                delayed(_call)(Path.cwd(), self.cores, index, function, args) for index, args in left.items()
            ]
            try:
                with _cancelling(parallel(tasks)) as results:
                    for index, result in results:
                        del left[index]
                        yield index, result
            except TerminatedWorkerError:
                continue
            except pickle.PicklingError:
                raise InputError(
                    "an agent cannot be pickled for a worker: leave out --jobs and --ray"
                ) from None
            return
        raise ChildProcessError(_DIED.format(1 + RETRIES))


IN_PROCESS = Workers()


@contextmanager
def started(jobs: int | None = None, ray: str | None = None) -> Iterator[Workers]:
    """Start workers for a block, as the flags `--jobs` and `--ray` do.

    Args:
        jobs: The number of processes, or -1 for one on each core. The default is this process alone, or with
            `ray` one for each of the cluster's cores.
        ray: The address of a running Ray cluster, as HOST:PORT or "auto".

    Yields:
        What functions such as `comparison.compare` take as `workers`.
    """
    if (jobs := check("jobs", jobs, Jobs)) == 0:
        raise InputError(f"jobs=0 is not allowed: expected 1 or more, or {ALL} for all cores")
    if ray is not None:
        extras.require("ray", "ray", "--ray")
        from eval import cluster

        backend = cluster.RayTasks(RETRIES, _DIED.format(1 + RETRIES))
        with cluster.connected(ray) as cores:
            yield Workers(cores if jobs in (None, ALL) else jobs, backend)
    elif (count := _count(jobs)) == 1:
        yield IN_PROCESS
    else:
        from joblib.parallel import LokyBackend

        # It replaces a worker that has grown by 300 MB, as one does by compiling, and warns of a leak.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs", UserWarning)
        processes = LokyBackend(nesting_level=0, initializer=end_with, initargs=(os.getpid(),))
        yield Workers(count, processes, max(1, available_cores(MAX_JOBS) // count))


def _count(jobs: int | None) -> int:
    """Return as many workers as are asked for, or as many as there are file descriptors for."""
    from agents.external import descriptors  # it loads Numba, which --help must not wait for

    wanted = available_cores(MAX_JOBS) if jobs == ALL else jobs or 1
    return max(1, descriptors.spare(wanted * _DESCRIPTORS) // _DESCRIPTORS)


@contextmanager
def _cancelling(results: Generator[T, None, None]) -> Iterator[Iterator[T]]:
    """Stop the calls that are left after an error or Ctrl-C, without joblib's advice to make fewer."""
    try:
        yield results
    finally:
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            results.close()


def _call(
    folder: Path, cores: int, index: int, function: Callable[..., T], args: Sequence[Any]
) -> tuple[int, T]:
    """Make a call in a worker. It runs in the command's folder, on any machine that has that folder."""
    with suppress(FileNotFoundError):
        os.chdir(folder)
    keep_to(cores)
    load_plugins()  # a pickled scenario only names its view and bonus
    with streams.guarded():  # a call that prints must not fail because nobody reads it
        return index, function(*args)


def end_with(parent: int) -> None:
    """Leave Ctrl-C to the command, and end with it however it ends, so that no worker keeps a run locked."""
    import psutil

    def wait() -> None:
        with suppress(psutil.NoSuchProcess):
            command = psutil.Process(parent)
            # `wait` would go on until somebody reaps the command, which may wait for our end of its pipes.
            while command.is_running() and command.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()
