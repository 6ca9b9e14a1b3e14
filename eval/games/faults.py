"""The faults of contest bots, such as crashes and timeouts, as reports show them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from envs.core.agent import Agent, ExternalAgent
from envs.core.wire import Failure

LOG = "faults.log"
MOST_ROWS = 50


def take(agents: Iterable[Agent]) -> list[Failure]:
    """Return the faults that these agents have had since the last call."""
    return [
        failure for agent in agents if isinstance(agent, ExternalAgent) for failure in agent.take_faults()
    ]


def write(failures: Sequence[Failure], folder: Path) -> None:
    """Add each fault and its bot's stderr to the folder's log."""
    if failures:
        with (folder / LOG).open("a", encoding="utf-8") as file:
            for one in failures:
                heading = f"==> {one.agent} {one.cause} (seed {one.seed}, seat {one.seat}, turn {one.turn})"
                print(heading, *one.stderr.splitlines(), sep="\n", file=file)


def summary(failures: Sequence[Failure]) -> list[dict[str, Any]]:
    """Return the faults as JSON records."""
    return [
        {name: getattr(failure, name) for name in ("agent", "seed", "seat", "turn", "cause")}
        for failure in failures
    ]


def notes(failures: Sequence[Failure]) -> list[str]:
    """Return a sentence for each bot that had faults."""
    counts = Counter(failure.agent for failure in failures)
    return [
        f"{agent} was put out by a fault {'once' if count == 1 else f'{count:,} times'}."
        for agent, count in counts.items()
    ]


def rows(failures: Sequence[Failure]) -> list[Sequence[object]]:
    """Return a table's header, and a row for each of the first faults."""
    shown = [(f"{one.agent} {one.cause}", one.seed, one.seat, one.turn) for one in failures[:MOST_ROWS]]
    return [("Fault", "Seed", "Seat", "Turn"), *shown]
