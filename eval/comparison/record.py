"""A comparison as JSON, with all that it takes to repeat it."""

import contextlib
import platform
from dataclasses import asdict
from importlib import metadata
from typing import Any

from eval import statistics
from eval.comparison.results import Comparison, EntryStanding
from eval.games import faults

FORMAT = 1

_PACKAGES = ("contestgym", "numpy", "numba", "scipy", "torch")


def summary(result: Comparison) -> dict[str, Any]:
    """Return the content of summary.json."""
    return {
        "format": FORMAT,
        "command": result.command,
        "scenario": result.scenario.name,
        "settings": result.scenario.settings,
        "seeds": result.seed_list,
        "seed_count": len(result.seeds),
        "confidence": statistics.CONFIDENCE,
        "agents": [_describe(standing) for standing in result.standings],
        "opponents": [{"name": name} | asdict(origin) for name, origin in result.named_opponents],
        "pairs": [asdict(pair) for pair in result.pairs],
        "faults": faults.summary(result.failures),
        "versions": versions(),
    }


def _describe(standing: EntryStanding) -> dict[str, Any]:
    entry = standing.entry
    estimates = {"score": standing.score, "rank": standing.rank, "win_rate": standing.win_rate}
    return {
        "name": entry.name,
        "statistic": "interquartile mean" if entry.is_group else "mean",
        **{key: asdict(estimate) for key, estimate in estimates.items() if estimate},
        "runs": [
            asdict(origin) | {"mean": float(scores.mean())}
            for origin, scores in zip(entry.origins, entry.by_run, strict=True)
        ],
    }


def versions() -> dict[str, str]:
    """Return the platform and the versions of Python and of the packages that can change a result."""
    found = {"python": platform.python_version(), "platform": f"{platform.system()} {platform.machine()}"}
    for package in _PACKAGES:
        with contextlib.suppress(metadata.PackageNotFoundError):
            found[package] = metadata.version(package)
    return found
