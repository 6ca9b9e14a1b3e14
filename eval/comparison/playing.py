"""Play the games of a comparison."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from envs.core.agent import Agent, batch_limit
from envs.core.errors import InputError, naming
from envs.core.kernel import Array
from envs.core.scenario import Scenario
from eval import games
from eval.comparison.results import Comparison, Entry
from eval.games import agent_specs, faults
from eval.games.agent_specs import Entrant
from eval.games.journal import FinishedGames
from eval.games.runner import GameList, Runner, gather

MAX_GAMES = 20_000_000


def compare(
    scenario: Scenario, names: Sequence[str], seeds: Any, *, opponents: Sequence[str] = (), **options: Any
) -> Comparison:
    """Load agents by name, and play each of them on every seed from every seat.

    Args:
        scenario: The game and its settings.
        names: The agents, as `--agents` takes them. "LABEL=AGENT" renames one, and agents under one label or
            matched by one pattern form a group of runs.
        seeds: A sequence of distinct whole numbers, such as `range(1, 501)`.
        opponents: One name for all other seats, or one for each. They may have labels. The default is
            `rule`.
        **options: The fields of `eval.games.runner.Runner`, none of which changes a result: `batch_size`,
            `threads`, `progress`, `workers` and `journal`.

    Returns:
        The results of all games, with their statistics.
    """
    entrants, others = agent_specs.load(scenario, names), agent_specs.opponents(scenario, opponents)
    return play_entrants(scenario, entrants, seeds, opponents=others, **options)


def count_games(entrants: Sequence[Entrant], seeds: Any, seats: int = 1) -> int:
    """Return the number of games in a comparison, and refuse more than `MAX_GAMES`."""
    runs = sum(len(entrant.agents) for entrant in entrants)
    if (total := len(games.distinct_seeds(seeds)) * seats * runs) > MAX_GAMES:
        raise InputError(f"{total:,} games are too many for one comparison: the limit is {MAX_GAMES:,}")
    return total


def play_entrants(
    scenario: Scenario,
    entrants: Sequence[Entrant],
    seeds: Any,
    *,
    opponents: Entrant | None = None,
    **options: Any,
) -> Comparison:
    """Play agents that are already loaded on every seed from every seat.

    Args:
        scenario: The game and its settings.
        entrants: What `agent_specs.load` returns.
        seeds: A sequence of distinct whole numbers.
        opponents: What `agent_specs.opponents` returns. The default is `rule`.
        **options: As for `compare`.

    Returns:
        The results of all games, with their statistics.
    """
    seeds, runner = games.distinct_seeds(seeds), Runner(**options)
    count_games(entrants, seeds, scenario.seats)
    opponents = opponents or agent_specs.opponents(scenario)
    progress = runner.progress if runner.workers.is_in_process else None
    play = partial(
        games.play, scenario, batch_size=runner.batch_size, threads=runner.threads, progress=progress
    )
    runs = [run for entrant in entrants for run in zip(entrant.agents, entrant.origins, strict=True)]
    lists = [
        GameList(
            partial(_play_batch, play, origin.agent, agent, opponents.agents),
            inputs=[seeds],
            batch_size=batch_limit([agent, *opponents.agents], runner.batch_size),
            identity=(run, origin, opponents.origins),
        )
        for run, (agent, origin) in enumerate(runs)
    ]
    parts: list[list[FinishedGames]] = [[] for _ in runs]
    for run, finished, was_reported in runner.run(scenario, lists):
        parts[run].append(finished)
        if runner.progress and not was_reported:
            runner.progress(len(finished.games) * scenario.seats)

    played, entries, failures = map(gather, parts), [], []
    for entrant in entrants:
        own = [next(played) for _ in entrant.agents]
        scores, ranks, won, *measures = map(np.stack, zip(*(run.columns for run in own), strict=True))
        entries.append(Entry(entrant.name, entrant.origins, scores, ranks, won))
        failures += [failure for run in own for failure in run.failures]
    failures.sort(key=lambda failure: (failure.agent, failure.seed, failure.seat, failure.turn))
    map_measures = measures[0][0].astype(float) if measures else None
    return Comparison(
        scenario, seeds, tuple(entries), map_measures, opponents.origins, tuple(failures), opponents.labels
    )


def _play_batch(
    play: Callable[..., games.Outcomes],
    name: str,
    agent: Agent,
    opponents: Sequence[Agent],
    indices: Array,
    seeds: Array,
) -> Iterator[FinishedGames]:
    with naming(f"playing {name}"):
        played = play(agent, seeds, opponents=opponents)
    columns = [played.scores, played.ranks, played.won]
    if played.map_measures is not None:
        columns.append(played.map_measures)
    yield FinishedGames(indices, columns, faults.take([agent, *opponents]))
