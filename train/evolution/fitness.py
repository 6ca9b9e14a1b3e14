"""Measuring many variants of a bot on the same games."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import Any

import numpy as np

from agents.scripted import ScriptedBot
from envs.core.agent import Agent, batch_limit
from envs.core.kernel import Array
from envs.core.match.opponents import Opponents, load_opponents
from envs.core.wire import Failure
from eval import games
from eval.games import faults
from eval.workers import IN_PROCESS, Workers

_BATCH_GAMES = 1024


def fitness(
    bot: ScriptedBot,
    variants: Sequence[Any],
    seeds: Array,
    opponents: Opponents | None = None,
    workers: Workers = IN_PROCESS,
    on_faults: Callable[[list[Failure]], None] | None = None,
) -> Array:
    """Return the mean score of each of the `Parameters` in `variants`, which share batches of games.

    Against opponents it is the mean share of all players' scores, in percent, from every seat.
    """
    opponents = load_opponents(opponents, bot.scenario)
    together = max(1, batch_limit(opponents, _BATCH_GAMES) // len(seeds))
    spans = workers.shares(len(seeds)) if len(variants) < workers.count else [slice(None)]
    blocks = list(product(workers.shares(len(variants), together), spans))
    calls = [(bot, variants[some], seeds[span], opponents, workers.threads()) for some, span in blocks]
    results = np.empty((len(variants), len(seeds), bot.scenario.seats))
    for block, (played, failures) in zip(blocks, workers.map(_play_variants, calls), strict=True):
        results[block] = played
        if on_faults:
            on_faults(failures)
    return results.reshape(len(variants), -1).mean(axis=1)


def _play_variants(
    bot: ScriptedBot, variants: Sequence[Any], seeds: Array, opponents: list[Agent], threads: int | None
) -> tuple[Array, list[Failure]]:
    """Return results of shape `(variants, seeds, seats)`, and the faults of any contest bots."""
    bot.variants, dealt = variants, np.tile(seeds, len(variants))
    outcomes = games.play(
        bot.scenario, bot, dealt, opponents=opponents, batch_size=_BATCH_GAMES, threads=threads
    )
    results = outcomes.scores if bot.scenario.seats == 1 else 100 * outcomes.shares
    return results.reshape(len(variants), len(seeds), -1), faults.take(opponents)
