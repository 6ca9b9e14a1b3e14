"""Which measurements a run of `eval.bench` makes, and in what order."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any, TypeAlias

from envs.core.scenario import Scenario
from eval.timing import growth, leaks, peers, policies, simulating, stepping, tasks

PlannedTable: TypeAlias = tuple[str, str, Iterable[Any]]
"""A key of the JSON file, a title, and rows of dataclasses that are each measured only when asked for."""


def of_peers(repeats: int) -> PlannedTable:
    """Return the table on other suites' environments."""
    return "peers", "peers", (peer(repeats) for peer in (peers.minigrid, peers.magent))


def of_scenario(
    scenario: Scenario,
    large: Scenario | None,
    parts: Collection[str],
    games: int | None,
    player: str,
    repeats: int,
    opponents: str,
) -> Iterator[PlannedTable]:
    """Yield the tables on one scenario.

    Args:
        scenario: The scenario to measure.
        large: The same scenario with more units, which the interfaces and `growth` play too.
        parts: What to measure, as `--parts` names it.
        games: The number of games in a batch. By default it is chosen from a game's length.
        player: The scripted bot whose recorded games are played.
        repeats: The number of timed passes, of which the median counts.
        opponents: The agent in the other seats, in Gymnasium and SB3.
    """
    if {*parts} - {"policies", "simulator", "growth", "leaks"}:
        for sized in filter(None, (scenario, large)):
            yield "timings", sized.spec, stepping.measure(sized, parts, games, player, repeats, opponents)
    if "policies" in parts:
        yield "policies", scenario.spec, policies.measure(scenario, repeats)
    if "simulator" in parts:
        yield "simulator", f"{scenario.spec}, simulator", simulating.measure(scenario, games, player, repeats)
    if "tasks" in parts:
        yield "tasks", scenario.spec, tasks.in_process(scenario, repeats)
    if "commands" in parts:
        yield "tasks", scenario.spec, tasks.in_new_processes(scenario, repeats)
    if "growth" in parts:
        yield "growth", scenario.spec, growth.measure(scenario, large, games, player, repeats)
    if "leaks" in parts:
        yield "leaks", scenario.spec, leaks.measure(scenario, player)
