"""The cores that a process may use."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePosixPath

MAX_THREADS = 256

CGROUPS, MEMBERSHIPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")

_share: int | None = None


def available_cores(most: int = MAX_THREADS) -> int:
    """Return how many cores this process's affinity, CPU quota and share allow it, from 1 to `most`."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, min(cores, most, _share or most, *cpu_quotas()))


def keep_to(cores: int) -> None:
    """Give this process a share of the cores, as one worker among several."""
    global _share
    _share = cores


@cache
def cpu_quotas() -> list[int]:
    """In whole cores. joblib reads only the topmost cgroup, and so misses systemd's and a scheduler's."""
    quotas = []
    for folder in _cgroups():
        for names in ["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]:  # versions 2 and 1
            with suppress(OSError, ValueError):  # without a quota it says "max" or -1
                quota, period = map(int, " ".join((folder / name).read_text() for name in names).split())
                if quota > 0 and period > 0:
                    quotas.append(quota // period)
    return quotas


def _cgroups() -> Iterator[Path]:
    """This process's cgroups and those above them. A container has its own at the top."""
    with suppress(OSError, ValueError):
        for line in MEMBERSHIPS.read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or "cpu" in controllers.split(","):
                own = PurePosixPath(path.lstrip("/"))
                yield from (CGROUPS / controllers / group for group in (own, *own.parents))
    yield from (CGROUPS, CGROUPS / "cpu")
