"""Play an agent on a list of seeds."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from envs.core import seeds as seed_ranges
from envs.core.agent import Agent
from envs.core.batch import Batch, Games
from envs.core.kernel import Array
from envs.core.scenario import Scenario
from envs.core.settings import check

BATCH_SIZE = 512


@dataclass(frozen=True)
class Outcomes:
    """One entry for each seed, in the order given."""

    seeds: Array
    scores: Array
    ranks: Array
    won: Array
    """Whether it was a sole first place."""
    map_measures: Array | None
    """The game's `map_measure` of each starting map, if it has one."""


def play(
    scenario: Scenario,
    agent: Agent,
    seeds: Any,
    *,
    batch_size: int = BATCH_SIZE,
    threads: int | None = None,
    progress: Callable[[float], None] | None = None,
) -> Outcomes:
    """Play every seed to its end. `progress` is told of each number of games that have ended."""
    seeds = seed_ranges.checked(seeds)
    batch_size = check("batch_size", batch_size, Games)
    scenario = scenario.replace(**agent.options)
    scores = np.zeros((len(seeds), scenario.seats), np.int64)
    ranks = np.zeros_like(scores)
    measure, measures = scenario.game.map_measure, np.zeros(len(seeds))

    batch = None
    for first in range(0, len(seeds), batch_size):
        chunk = seeds[first : first + batch_size]
        if batch is None or batch.games != len(chunk):
            batch = Batch(scenario, len(chunk), threads=threads, autoreset=False)
        rows = batch.reset(chunk)[0]
        if measure:
            measures[first : first + len(chunk)] = measure[1](batch.state)
        agent.start(batch.games)
        unfinished = batch.games
        while unfinished:
            rows, _, finished = batch.step(agent.act(batch.sight, rows))
            if len(finished):
                scores[first + finished.game], ranks[first + finished.game] = finished.scores, finished.ranks
                unfinished -= len(finished)
                if progress:
                    progress(len(finished))

    won = (ranks[:, 0] == 1) & ((ranks == 1).sum(axis=1) == 1)
    return Outcomes(seeds, scores[:, 0], ranks[:, 0], won, measures if measure else None)
