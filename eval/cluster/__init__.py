"""A Ray cluster as a back end of joblib. `eval.workers.started` uses it, and `connected` joins a cluster."""

import logging
import pickle
import re
import socket
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any

import ray
from joblib import ParallelBackendBase
from ray import cloudpickle, exceptions

from envs.core.errors import InputError

CONNECT_SECONDS = 5


@contextmanager
def connected(address: str) -> Iterator[int]:
    """Join a running cluster for a block. It never starts a cluster.

    Args:
        address: HOST:PORT, or "auto".

    Yields:
        The cluster's number of cores.
    """
    was_connected = ray.is_initialized()
    try:
        if address != "auto":
            _check_reachable(address)
        ray.init(address, ignore_reinit_error=True, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, RuntimeError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"cannot join the Ray cluster at {address}: {cause}") from None
    try:
        if not (cores := int(ray.cluster_resources().get("CPU", 0))):
            raise InputError("the Ray cluster has no cores to give")
        yield cores
    finally:
        if not was_connected:
            ray.shutdown()


class RayTasks(ParallelBackendBase):
    """Makes each call a task on one core, which Ray runs again if its worker or node dies.

    The back end in `ray.util.joblib` is a pool of actors, which are not restarted.

    Args:
        retries: How often a task is run again.
        death_message: The text of the `ChildProcessError` that is raised when its last try dies too.
    """

    supports_retrieve_callback = True

    def __init__(self, retries: int, death_message: str) -> None:
        super().__init__(nesting_level=0)
        self._task, self._death_message = _task.options(max_retries=retries), death_message
        self._running: set[ray.ObjectRef] = set()

    def effective_n_jobs(self, n_jobs: int) -> int:
        return n_jobs

    def configure(self, n_jobs: int = 1, parallel: Any = None, **_: Any) -> int:
        """Given 1, joblib would make the calls in this process."""
        self.parallel = parallel
        return max(n_jobs, 2)

    def submit(self, func: Callable[[], Any], callback: Any = None) -> Future[bytes]:
        try:
            call = cloudpickle.dumps(func)
        except TypeError as error:
            raise pickle.PicklingError(error) from None
        self._running.add(task := self._task.remote(call))
        future = task.future()
        future.add_done_callback(lambda _: self._running.discard(task))
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, out: Future[bytes]) -> Any:
        try:
            return pickle.loads(out.result())
        except exceptions.RayTaskError as error:
            if isinstance(error.cause, InputError | OSError):
                raise error.cause from None
            raise
        except (exceptions.WorkerCrashedError, exceptions.NodeDiedError, exceptions.OutOfMemoryError):
            raise ChildProcessError(self._death_message) from None

    def abort_everything(self, ensure_ready: bool = True) -> None:
        for task in list(self._running):
            ray.cancel(task, force=True)


@ray.remote(num_cpus=1)
def _task(call: bytes) -> bytes:
    """Arguments and results travel as plain bytes, because Ray would make arrays read-only."""
    return cloudpickle.dumps(pickle.loads(call)())


def _check_reachable(address: str) -> None:
    """Ray would try a wrong address for minutes."""
    parts = re.fullmatch(r"\[?([\w.:-]{1,253}?)\]?:([0-9]{1,5})", address, re.ASCII)
    if not parts or int(parts[2]) > 65535:
        raise InputError(f"expected HOST:PORT or auto for --ray, got {address!r}")
    socket.create_connection((parts[1].encode(), int(parts[2])), CONNECT_SECONDS).close()  # type: ignore[arg-type]
