"""The file descriptors that this process may still open."""

import sys
from contextlib import suppress

import psutil

_RESERVE = 24  # for logs and results, and for the pipes of a process while it starts


def spare(wanted: int) -> int:
    """Return how many of `wanted` descriptors can be opened, after raising the soft limit if needed."""
    if sys.platform == "win32":  # its pipes are handles, of which there are millions
        return wanted
    import resource

    used = psutil.Process().num_fds() + _RESERVE
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY or used + wanted <= soft:
        return wanted
    raised = used + wanted if hard == resource.RLIM_INFINITY else min(used + wanted, hard)
    with suppress(ValueError, OSError):  # macOS has a lower limit than it says
        resource.setrlimit(resource.RLIMIT_NOFILE, (raised, hard))
        soft = raised
    return max(soft - used, 0)
