"""Time every scenario through every interface, beside copying the same observations.

Examples:
    python -m eval.bench --json speed.json
    python -m eval.bench --env halite:size=64,players=4 --parts batch parallel
    python -m eval.bench --parts gym parallel --peers
    python -m eval.bench --env ants --parts make_vec --opponents rule
    python -m eval.bench --parts growth leaks
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from envs.core.errors import InputError
from envs.core.settings import between
from eval.cli import command

FORMAT = 1

Part = Literal[
    "batch", "make_vec", "sb3", "gym", "parallel", "aec",
    "policies", "simulator", "tasks", "commands", "growth", "leaks",
]  # fmt: skip


@dataclass(frozen=True)
class BenchConfig:
    env: str | None = None
    """One scenario, with any settings. By default all run, with their default and their large settings."""
    parts: tuple[Part, ...] = get_args(Part)[:-2]
    """What to time. Beside the interfaces and the simulator, policies is agents.policy and models from
    outside, tasks is bots, evaluation, drawing and replays, and commands is start-up and training. Two parts
    run only if named: growth tries ten times the games, units, turns and seeds, and leaks watches the memory
    in long runs."""
    games: Annotated[int, between(1, 100_000)] | None = None
    """Games in a batch. By default 4 to 256, enough for a million steps, and a large batch is timed too."""
    player: str = "rule"
    """The scripted bot whose recorded games the interfaces play."""
    opponents: str = "random"
    """The agent in the other seats of make_vec, sb3 and gym. Its time counts, and its steps do not."""
    repeats: Annotated[int, between(1, 1000)] = 3
    """The number of timed passes over whole games. The median counts."""
    peers: bool = False
    """Time Minigrid and MAgent2 as well."""
    json: Path | None = None
    """A new file to write the results to."""
    large: str | None = None
    """With --env: the same scenario with more units, as its large settings."""


def main(config: BenchConfig) -> None:
    import envs
    from agents.store.atomic import write_json
    from eval.cli import extras, folders
    from eval.cli.console import plain_console
    from eval.timing import plan, tables

    scenarios = [envs.scenario(spec) for spec in ([config.env] if config.env else envs.registry.names())]
    folders.check_new_file(config.json)
    _check_flags(config)
    planned, repeats = [], config.repeats
    if config.peers:
        for module in "minigrid", "magent2":
            extras.require(module, "peers", "--peers")
        planned.append(plan.of_peers(repeats))
    for scenario in scenarios:
        if config.env:
            large = envs.scenario(config.large) if config.large else None
        else:
            large = scenario.replace(**scenario.game.large) if scenario.game.large else None
        planned += plan.of_scenario(
            scenario, large, config.parts, config.games, config.player, repeats, config.opponents
        )

    console = plain_console()
    results: dict[str, list[Any]] = {
        kind: [] for kind in ("timings", "policies", "simulator", "tasks", "peers", "growth", "leaks")
    }
    for kind, title, pending in planned:
        with console.status(f"Timing {title}"):
            rows = list(pending)
        if rows:
            console.print(tables.table(title, rows))
            results[kind] += rows
            if config.json:  # after each table, so that a kill loses one at most
                write_json(config.json, {"format": FORMAT, **results})


def _check_flags(config: BenchConfig) -> None:
    if config.large and not config.env:
        raise InputError("--large needs --env")
    unused_by = {
        "games": {"policies", "tasks", "commands", "leaks"},
        "large": {"policies", "simulator", "tasks", "commands", "leaks"},
        "player": {"policies", "tasks", "commands"},
        "opponents": {*get_args(Part)} - {"make_vec", "sb3", "gym"},
        "repeats": set() if config.peers else {"leaks"},
    }
    for name, parts in unused_by.items():
        if getattr(config, name) != getattr(BenchConfig(), name) and {*config.parts} <= parts:
            raise InputError(f"--{name} has no effect on these --parts: leave it out")


if __name__ == "__main__":
    command.run(BenchConfig, "eval.bench", __doc__, main)
