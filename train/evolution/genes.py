"""Individuals, and how they are bred, with pymoo's operators.

An individual is a row of genes from 0 to 1, one for each parameter that is tuned.
"""

import math
from collections.abc import Collection
from dataclasses import replace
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
from envs.core.errors import InputError
from envs.core.kernel import Array
from envs.core.settings import build

_DECIMALS = 3  # so that a last-bit difference between two CPUs does not grow into another run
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
        """Return the `Parameters` of one individual."""
        values = zip(self.ranges, genes.tolist(), strict=True)
        return replace(self._base, **{name: self._value(name, gene) for name, gene in values})

    def _value(self, name: str, gene: float) -> Any:
        low, high, kind = self.ranges[name].low, self.ranges[name].high, self._types[name]
        if kind is float:
            return float(f"{low + gene * (high - low):.10g}")
        return kind(min(math.floor(low + gene * (high + 1 - low)), high))


def founders(size: int, genome: Genome, rng: np.random.Generator) -> Array:
    """Return a random first generation, of shape `(size, genes)`."""
    return rng.random((size, len(genome))).round(_DECIMALS)


def breed(genes: Array, scores: Array, selection: str, tournament: int, rng: np.random.Generator) -> Array:
    """Return the next generation: the fittest individual unchanged, and then children of selected parents."""
    ranked = genes[np.argsort(-scores, kind="stable")]
    if selection == "tournament":
        parents, selector = ranked, TournamentSelection(_first_ranked, pressure=tournament)
    else:
        parents, selector = ranked[: max(2, round(_TRUNCATED_TO * len(genes)))], RandomSelection()
    children = Mating(selector, SBX(eta=5), PM(eta=20)).do(
        Problem(n_var=genes.shape[1], xl=0.0, xu=1.0),
        Population.new(X=parents),
        len(genes) - 1,
        random_state=rng,
    )
    return np.vstack([ranked[0], children.get("X")]).round(_DECIMALS)


def _first_ranked(population: Population, entrants: Array, **_: Any) -> Array:
    return entrants.min(axis=1)
