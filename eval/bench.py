"""Time the environments on one thread, beside copying the same observations.

Examples:
    python -m eval.bench
    python -m eval.bench --env halite:size=64,players=4 --json speed.json
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from envs.core.settings import between
from eval import command

FORMAT = 1


@dataclass(frozen=True)
class BenchConfig:
    env: str | None = None
    """One scenario, with any settings; by default all."""
    games: Annotated[int, between(1, 100_000)] | None = None
    """Games at once; by default 256 with one unit a player, and 16 with fleets."""
    repeats: Annotated[int, between(1, 1000)] = 7
    """Timed passes over whole games. The median counts."""
    json: Path | None = None
    """A new file for the figures."""


def main(config: BenchConfig) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    import envs
    from agents.files import write_json
    from eval import speed

    scenarios = [envs.scenario(spec) for spec in ([config.env] if config.env else envs.registry.SOURCES)]
    if config.json and (config.json.exists() or not config.json.parent.is_dir()):
        raise envs.InputError(f"{config.json} must be a new file in a folder that exists")
    console, timings = Console(markup=False, highlight=False), []
    for scenario in scenarios:
        numbers = (
            Column(name, justify="right") for name in ("Games", "Bytes", "Steps/s", "Turns/s", "x copy")
        )
        table = Table("View", "Interface", *numbers, title=scenario.spec, box=box.SIMPLE_HEAD)
        with console.status(f"Timing {scenario.spec}"):
            for row in speed.measure(scenario, config.games, config.repeats):
                timings.append(row)
                counts = (row.games, row.row_bytes, row.steps_per_second, row.turns_per_second)
                ratio = "" if row.times_copy is None else f"{row.times_copy:.1f}"
                table.add_row(row.view, row.interface, *(f"{count:,.0f}" for count in counts), ratio)
        console.print(table)
    if config.json:
        write_json(config.json, {"format": FORMAT, "timings": timings})


if __name__ == "__main__":
    command.run(BenchConfig, "eval.bench", __doc__, main)
