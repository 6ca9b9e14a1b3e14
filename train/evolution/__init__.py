"""A genetic algorithm over a scripted bot's parameters, on pymoo's operators.

An individual is a row of genes from 0 to 1, one for each parameter that is tuned.
"""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, get_type_hints

import numpy as np
from pymoo.core.mating import Mating
from pymoo.core.population import Population
from pymoo.core.problem import Problem
from pymoo.operators.crossover.sbx import SBX
from pymoo.operators.mutation.pm import PM
from pymoo.operators.selection.rnd import RandomSelection
from pymoo.operators.selection.tournament import TournamentSelection

from agents.scripted import ScriptedBot
from envs.core.agent import Agent, batch_limit
from envs.core.errors import InputError
from envs.core.kernel import Array
from envs.core.match.opponents import Opponents, load_opponents
from envs.core.settings import build
from envs.core.wire import Failure
from eval import games
from eval.games import faults
from eval.workers import IN_PROCESS, Workers

_DECIMALS = 3  # so that a last-bit difference between two CPUs does not grow into another run
_BATCH_GAMES = 1024
_TRUNCATED_TO = 0.25


class Genome:
    """Turns genes into a bot's `Parameters`. Those that are `held` or have no range keep the bot's values."""

    def __init__(self, bot: ScriptedBot, held: Collection[str] = ()) -> None:
        self.ranges = {name: search for name, search in bot.search_ranges().items() if name not in held}
        self._base, self._types = bot.settings, get_type_hints(bot.Parameters)
        for name, search in self.ranges.items():
            if search.low > search.high:
                raise InputError(f"the search range of {name} runs backwards")
            for gene in (0.0, 1.0):
                build(bot.Parameters, {name: self._value(name, gene)})

    def __len__(self) -> int:
        return len(self.ranges)

    def express(self, genes: Array) -> Any:
        values = zip(self.ranges, genes.tolist(), strict=True)
        return replace(self._base, **{name: self._value(name, gene) for name, gene in values})

    def _value(self, name: str, gene: float) -> Any:
        low, high, kind = self.ranges[name].low, self.ranges[name].high, self._types[name]
        if kind is float:
            return float(f"{low + gene * (high - low):.10g}")
        return kind(min(math.floor(low + gene * (high + 1 - low)), high))


def fitness(
    bot: ScriptedBot,
    variants: Sequence[Any],
    seeds: Array,
    opponents: Opponents | None = None,
    workers: Workers = IN_PROCESS,
    on_faults: Callable[[list[Failure]], None] | None = None,
) -> Array:
    """The mean score of each `Parameters` over the same seeds, as many at a time as fill a batch.

    Against opponents it is the mean share of all players' scores, in percent, from every seat.
    """
    opponents = load_opponents(opponents, bot.scenario)
    together = max(1, batch_limit(opponents, _BATCH_GAMES) // len(seeds))
    spans = workers.shares(len(seeds)) if len(variants) < workers.count else [slice(None)]
    blocks = list(product(workers.shares(len(variants), together), spans))
    calls = [(bot, variants[some], seeds[span], opponents, workers.threads()) for some, span in blocks]
    results = np.empty((len(variants), len(seeds), bot.scenario.seats))
    for block, (played, failures) in zip(blocks, workers.map(_play, calls), strict=True):
        results[block] = played
        if on_faults:
            on_faults(failures)
    return results.reshape(len(variants), -1).mean(axis=1)


def _play(
    bot: ScriptedBot, variants: Sequence[Any], seeds: Array, opponents: list[Agent], threads: int | None
) -> tuple[Array, list[Failure]]:
    """The results by variant, seed and seat."""
    bot.variants, dealt = variants, np.tile(seeds, len(variants))
    outcomes = games.play(
        bot.scenario, bot, dealt, opponents=opponents, batch_size=_BATCH_GAMES, threads=threads
    )
    results = outcomes.scores if bot.scenario.seats == 1 else 100 * outcomes.shares
    return results.reshape(len(variants), len(seeds), -1), faults.take(opponents)


def founders(size: int, genome: Genome, rng: np.random.Generator) -> Array:
    return rng.random((size, len(genome))).round(_DECIMALS)


def breed(genes: Array, scores: Array, selection: str, tournament: int, rng: np.random.Generator) -> Array:
    """The next generation: the fittest individual unchanged, then children of selected parents."""
    ranked = genes[np.argsort(-scores, kind="stable")]
    if selection == "tournament":
        parents, choice = ranked, TournamentSelection(_first_ranked, pressure=tournament)
    else:
        parents, choice = ranked[: max(2, round(_TRUNCATED_TO * len(genes)))], RandomSelection()
    children = Mating(choice, SBX(eta=5), PM(eta=20)).do(
        Problem(n_var=genes.shape[1], xl=0.0, xu=1.0),
        Population.new(X=parents),
        len(genes) - 1,
        random_state=rng,
    )
    return np.vstack([ranked[0], children.get("X")]).round(_DECIMALS)


def _first_ranked(population: Population, entrants: Array, **_: Any) -> Array:
    return entrants.min(axis=1)
