"""Keep torch usable in forked processes, such as the workers of Gymnasium's `AsyncVectorEnv`."""

import ctypes
import os
import sys

_OMP_PAUSE_SOFT = 1


def _end_openmp_threads() -> None:
    """A child inherits GNU OpenMP's pool without its threads, and would wait for them for ever.

    After this, parent and child each start a new pool when they need one.
    """
    if (torch := sys.modules.get("torch._C")) is not None:
        # The look-up reaches the libraries that torch links to. A build without OpenMP has no such pool.
        pause = getattr(ctypes.CDLL(torch.__file__), "omp_pause_resource_all", None)
        if pause is not None:
            pause(_OMP_PAUSE_SOFT)


def protect() -> None:
    if sys.platform == "linux":
        os.register_at_fork(before=_end_openmp_threads)
