"""Time every scenario through every interface, beside copying the same observations.

Examples:
    python -m eval.bench --json speed.json
    python -m eval.bench --env halite:size=64,players=4 --parts batch parallel
    python -m eval.bench --parts gym parallel --peers
    python -m eval.bench --parts growth leaks
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from envs.core.errors import InputError
from envs.core.settings import between
from eval.cli import command

FORMAT = 1

Part = Literal["batch", "make_vec", "sb3", "gym", "parallel", "aec", "tasks", "commands", "growth", "leaks"]


@dataclass(frozen=True)
class BenchConfig:
    env: str | None = None
    """One scenario, with any settings; by default each, with its default settings and with large ones."""
    parts: tuple[Part, ...] = get_args(Part)[:-2]
    """Interfaces; tasks for bots, evaluation, drawing and replays; commands for start-up and training.
    Only if named: growth for ten times the games, units, turns and seeds; leaks for memory in long runs."""
    games: Annotated[int, between(1, 100_000)] | None = None
    """Games at once; by default as many, from 4 to 256, as make a million steps, and also a large batch."""
    player: str = "rule"
    """The scripted bot whose recorded games the interfaces play."""
    repeats: Annotated[int, between(1, 1000)] = 3
    """Timed passes over whole games. The median counts."""
    peers: bool = False
    """Time Minigrid and MAgent2 as well."""
    json: Path | None = None
    """A new file for the figures."""
    large: str | None = None
    """With --env: the same scenario with more units, as its large settings."""


def main(config: BenchConfig) -> None:
    import envs
    from agents.store.atomic import write_json
    from eval.cli import extras, folders
    from eval.cli.console import plain_console
    from eval.timing import growth, leaks, peers, stepping, tables, tasks

    scenarios = [envs.scenario(spec) for spec in ([config.env] if config.env else envs.registry.names())]
    folders.check_new_file(config.json)
    if config.large and not config.env:
        raise InputError("--large needs --env")
    _check_used(config)
    console = plain_console()
    figures: dict[str, list[Any]] = {"timings": [], "tasks": [], "peers": [], "growth": [], "leaks": []}

    def run(kind: str, title: str, rows: Any) -> None:
        with console.status(f"Timing {title}"):
            measured = list(rows)
        if measured:
            console.print(tables.table(title, measured))
            figures[kind] += measured
            if config.json:  # after each table, so that a kill loses one at most
                write_json(config.json, {"format": FORMAT, **figures})

    if config.peers:
        for module in "minigrid", "magent2":
            extras.require(module, "peers", "--peers")
        run("peers", "peers", (peer(config.repeats) for peer in (peers.minigrid, peers.magent)))
    for scenario in scenarios:
        large = [scenario.replace(**scenario.game.large)] if scenario.game.large and not config.env else []
        large = [envs.scenario(config.large)] if config.large else large
        for sized in [scenario, *large] if {*config.parts} - {"growth", "leaks"} else ():
            run(
                "timings",
                sized.spec,
                stepping.measure(sized, config.parts, config.games, config.player, config.repeats),
            )
        for part, measure in ("tasks", tasks.in_process), ("commands", tasks.in_new_processes):
            if part in config.parts:
                run("tasks", scenario.spec, measure(scenario, config.repeats))
        if "growth" in config.parts:
            crowded = large[0] if large else None
            run(
                "growth",
                scenario.spec,
                growth.measure(scenario, crowded, config.games, config.player, config.repeats),
            )
        if "leaks" in config.parts:
            run("leaks", scenario.spec, leaks.measure(scenario, config.player))


def _check_used(config: BenchConfig) -> None:
    unused_by = {
        "games": {"tasks", "commands", "leaks"},
        "large": {"tasks", "commands", "leaks"},
        "player": {"tasks", "commands"},
        "repeats": set() if config.peers else {"leaks"},
    }
    for name, parts in unused_by.items():
        if getattr(config, name) != getattr(BenchConfig(), name) and {*config.parts} <= parts:
            raise InputError(f"--{name} has no effect on these --parts: leave it out")


if __name__ == "__main__":
    command.run(BenchConfig, "eval.bench", __doc__, main)
