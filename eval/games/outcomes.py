"""Play one agent on a list of seeds, from every seat."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from envs.core import seeds as seed_ranges
from envs.core.agent import Agent, batch_limit
from envs.core.batch import Games
from envs.core.kernel import Array
from envs.core.match import Match
from envs.core.match.agent_threads import AgentThreads
from envs.core.match.opponents import Opponents, load_opponents
from envs.core.rows import Results
from envs.core.scenario import Scenario
from envs.core.settings import check
from eval.games.stepping import BATCH_SIZE, step_to_end


@dataclass(frozen=True)
class Outcomes:
    """An agent's results. The first axis is the seed, and the second is the seat that the agent had."""

    seeds: Array
    """The seeds in the order given, with shape (seeds,)."""
    scores: Array
    """The agent's final scores, as int64 with shape (seeds, seats)."""
    ranks: Array
    """Its ranks, where 1 is first, as int64 with shape (seeds, seats)."""
    won: Array
    """Whether it came first without a tie, as bool with shape (seeds, seats)."""
    opponent_scores: Array
    """The others' scores, starting after the agent's seat, as int64 with shape (seeds, seats, seats - 1)."""
    map_measures: Array | None
    """The game's `map_measure` of each starting map, as float64 with shape (seeds,), if the game has one."""

    @property
    def shares(self) -> Array:
        """The agent's fraction of all players' positive scores, or 1 / seats where nobody scored."""
        own = np.maximum(self.scores, 0)
        total = own + np.maximum(self.opponent_scores, 0).sum(axis=2)
        return np.divide(own, total, out=np.full(own.shape, 1 / own.shape[1]), where=total > 0)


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
    """Play every seed to its end, once from every seat.

    Args:
        scenario: The game and its settings.
        agent: The agent to evaluate, such as `agents.load` returns.
        seeds: A sequence of whole numbers, such as `range(1, 501)`.
        opponents: One agent or name for all other seats, or one for each. The default is `rule`.
        batch_size: The most games that are played at once. It never changes a result.
        threads: The threads that step the games and run the built-in bots, by default one for each core.
        progress: Called with the number of games that have just ended.

    Returns:
        The scores and ranks by seed and seat.
    """
    seeds = seed_ranges.checked(seeds)
    batch_size = check("batch_size", batch_size, Games)
    scenario, seats = scenario.seen_by(agent.options), scenario.seats
    opponents = load_opponents(opponents, scenario)
    batch_size = batch_limit([agent, *opponents], batch_size)
    scores = np.zeros((len(seeds), seats, seats), np.int64)
    ranks, won = np.zeros(scores.shape[:2], np.int64), np.zeros(scores.shape[:2], np.bool_)
    measure, measures = scenario.game.map_measure, np.zeros(len(seeds))
    observe = bool(agent.options)

    for seat, first in product(range(seats), range(0, len(seeds), batch_size)):
        chunk = seeds[first : first + batch_size]
        agent.start(len(chunk))
        match = Match(
            scenario, len(chunk), opponents, seat=seat, threads=threads, autoreset=False, observe=observe
        )
        match.invite(agent)
        match.reset(chunk)
        if measure:
            measures[first : first + len(chunk)] = measure[1](match.state)
        actor = AgentThreads(agent, match.games, match.threads)
        with closing(match):
            for finished in step_to_end(match, partial(_step, match, actor)):
                index = first + finished.game, seat
                scores[index] = np.roll(finished.scores, -seat, axis=1)
                ranks[index], won[index] = finished.rank, finished.won
                if progress:
                    progress(len(finished))

    return Outcomes(seeds, scores[..., 0], ranks, won, scores[..., 1:], measures if measure else None)


def _step(match: Match, actor: AgentThreads) -> Results:
    rows = match.rows
    return match.step(actor.act(match.sight, rows) if len(rows) else [])[2]
