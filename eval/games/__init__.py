"""Play an agent on a list of seeds."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from envs.core import seeds as seed_ranges
from envs.core.agent import Agent, batch_limit
from envs.core.batch import Games
from envs.core.errors import InputError
from envs.core.kernel import Array
from envs.core.match import Match
from envs.core.match.opponents import Opponents, load_opponents
from envs.core.scenario import Scenario
from envs.core.settings import check

BATCH_SIZE = 512


@dataclass(frozen=True)
class Outcomes:
    """The arrays are by seed, in the order given, and by the seat that the agent had."""

    seeds: Array
    scores: Array
    ranks: Array
    won: Array
    """Whether it was a sole first place."""
    opponent_scores: Array
    """A last axis holds the other seats, from the one after the agent's on."""
    map_measures: Array | None
    """The game's `map_measure` of each starting map, if it has one."""

    @property
    def shares(self) -> Array:
        """The agent's part of all players' scores above 0, or an equal part where nobody scored."""
        own = np.maximum(self.scores, 0)
        total = own + np.maximum(self.opponent_scores, 0).sum(axis=2)
        return np.divide(own, total, out=np.full(own.shape, 1 / own.shape[1]), where=total > 0)


def distinct(seeds: Any) -> Array:
    """Check seeds that statistics will rest on."""
    values, counts = np.unique(checked := seed_ranges.checked(seeds), return_counts=True)
    if not len(checked):
        raise InputError("expected at least one seed")
    if (counts > 1).any():
        raise InputError(f"seed {values[counts > 1][0]} is listed twice")
    return checked


def play(
    scenario: Scenario,
    agent: Agent,
    seeds: Any,
    *,
    opponents: Opponents | None = None,
    batch_size: int = BATCH_SIZE,
    threads: int | None = None,
    progress: Callable[[float], None] | None = None,
) -> Outcomes:
    """Play every seed to its end from every seat, against `opponents`, which are `rule` by default.

    `progress` is told of each number of games that have ended.
    """
    seeds = seed_ranges.checked(seeds)
    batch_size = check("batch_size", batch_size, Games)
    scenario, seats = scenario.seen_by(agent.options), scenario.seats
    opponents = load_opponents(opponents, scenario)
    batch_size = batch_limit([agent, *opponents], batch_size)
    scores = np.zeros((len(seeds), seats, seats), np.int64)
    ranks, won = np.zeros(scores.shape[:2], np.int64), np.zeros(scores.shape[:2], np.bool_)
    measure, measures = scenario.game.map_measure, np.zeros(len(seeds))

    for seat, first in product(range(seats), range(0, len(seeds), batch_size)):
        chunk = seeds[first : first + batch_size]
        agent.start(len(chunk))
        match = Match(
            scenario,
            len(chunk),
            opponents,
            seat=seat,
            threads=threads,
            autoreset=False,
            observe=bool(agent.options),
        )
        match.invite(agent)
        rows = match.reset(chunk)[0]
        if measure:
            measures[first : first + len(chunk)] = measure[1](match.state)
        unfinished = match.games
        with closing(match):
            while unfinished:
                rows, _, finished = match.step(agent.act(match.sight, rows) if len(rows) else [])
                if len(finished):
                    places = first + finished.game, seat
                    scores[places] = np.roll(finished.scores, -seat, axis=1)
                    ranks[places], won[places] = finished.rank, finished.won
                    unfinished -= len(finished)
                    if progress:
                        progress(len(finished))

    return Outcomes(seeds, scores[..., 0], ranks, won, scores[..., 1:], measures if measure else None)
