"""Tune a scripted bot's parameters with a genetic algorithm.

Examples:
    python -m train.ga
    python -m train.ga --bot rule --generations 50
    python -m train.ga --bot genetic:scan_radius=8 --env halite-solo:turns=200
    python -m train.ga --env halite --opponents rule --generations 30 --jobs 4
    python -m train.ga --resume runs/my-run
"""

from __future__ import annotations

import time
from collections.abc import Collection
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import msgspec

from envs.core.errors import InputError
from envs.core.settings import between, validated
from envs.core.settings.files import read_stored
from eval import workers
from train.config import RunConfig
from train.runs import cli

if TYPE_CHECKING:
    from agents.scripted import ScriptedBot
    from envs.core.agent import Agent
    from envs.core.scenario import Scenario
    from train.evolution import Genome
    from train.runs.run import Run

TRAINER = "ga"
CHECKPOINT, FORMAT = "population.json", 1


@dataclass(frozen=True)
class GAConfig(RunConfig):
    AGENTS = ("bot", "opponents")
    ADJUSTABLE = ("generations", "final_games")
    LENGTH = "generations"

    bot: str | None = None
    """A scripted bot with search ranges; by default genetic, or rule where there is none.
    Settings named here are held fixed: rule:late=0.95."""
    opponents: tuple[str, ...] = ()
    """In a game of several players: one agent for all other seats, or one for each. By default rule.
    Every game is played from every seat, and fitness is the percentage of all players' scores."""
    population: Annotated[int, between(2, 10_000)] = 20
    """Individuals in a generation."""
    generations: Annotated[int, between(1, 1_000_000)] = 200
    """Generations to play."""
    games: Annotated[int, between(1, 10_000)] = 5
    """Games for each individual. A generation shares its training seeds, and the next gets new ones."""
    selection: Literal["tournament", "truncation"] = "tournament"
    """A parent is the fittest of a few drawn at random, or any of the fittest quarter."""
    tournament: Annotated[int, between(1, 100)] = 4
    """Individuals drawn for a tournament."""
    validate_every: Annotated[int, between(1, 1_000_000)] = 10
    """Generations between trials of the fittest on validation seeds. The last generation is tried whole."""
    validation_games: Annotated[int, between(1, 100_000)] = 200
    """Games in such a trial. The run keeps the individual with the best one."""
    resume: Path | None = None
    """Go on with this run, with its own settings. More --generations extend it, even if it has ended."""
    jobs: workers.Jobs = None
    ray: workers.RayAddress = None

    def check_used(self, named: Collection[str] = ()) -> None:
        is_given = "tournament" in named or self.tournament != GAConfig.tournament
        if is_given and self.selection != "tournament":
            raise InputError(f"--tournament has no effect with --selection {self.selection}")


class _Checkpoint(msgspec.Struct):
    format: int
    generation: int
    """How many have been played."""
    genes: list[list[Annotated[float, between(0, 1)]]]
    """Of the generation that plays next."""
    best_score: float | None = None
    best: list[Annotated[float, between(0, 1)]] = []


def train(config: GAConfig) -> Path:
    """Evolve a bot, or go on with `config.resume`, and return the run directory."""
    import envs
    from envs.core.match.opponents import load_opponents
    from train.runs.run import Run, opponent_names, resumed_config

    config = validated(config)
    folder = config.resume
    if folder:
        config = resumed_config(TRAINER, config, folder)
    else:
        config.check_used()
    scenario = envs.scenario(config.env)
    bot, genome = _subject(config.bot, scenario)
    opponents = load_opponents(config.opponents or None, scenario)
    with (
        workers.started(config.jobs, config.ray) as pool,
        Run.opened(TRAINER, config, scenario, folder) as run,
    ):
        measure = "share of all scores" if opponents else "score"
        run.console.print(
            f"{config.env}: fitness {measure}, opponents {opponent_names(config.opponents, scenario)}"
        )
        best = _evolve(run, bot, genome, opponents, pool)
        run.console.print("Best:", ",".join(f"{name}={value}" for name, value in asdict(best).items()))
        if bot.built_in_name:
            run.finish(config.opponents)
        else:
            run.console.print(f"The run is in {run.folder}. Load it with {type(bot).__name__}.from_stored().")
    return run.folder


def _evolve(
    run: Run[GAConfig], bot: ScriptedBot, genome: Genome, opponents: list[Agent], pool: workers.Workers
) -> Any:
    """Play the generations that are left, and return the `Parameters` that did best in validation."""
    import numpy as np

    from agents import scripted, store
    from agents.store.atomic import write_json
    from envs.core import seeds
    from eval.cli.console import progress_bar
    from eval.games import faults
    from train.evolution import breed, fitness, founders
    from train.runs.run import written

    def save_agent(name: str, individual: Any) -> None:
        run.save_agent(name, scripted.KIND, bot.stored_settings(genome.express(np.array(individual))), {})

    def try_out(individuals: Any, games: Any) -> Any:
        variants = list(map(genome.express, individuals))
        return fitness(bot, variants, games, opponents, pool, partial(faults.write, folder=run.folder))

    def in_words(fitness: Any) -> str:
        return f"{fitness:.1f}% of all scores" if opponents else written(fitness)

    config = run.config
    first = founders(config.population, genome, np.random.default_rng([config.seed, 0]))
    saved = _read_checkpoint(run.folder / CHECKPOINT, first.shape) or _Checkpoint(FORMAT, 0, first.tolist())
    genes, validation_seeds = np.array(saved.genes), seeds.validation_seeds(config.validation_games)
    run.resumed_at = saved.generation + 1
    started, left = time.perf_counter(), range(saved.generation + 1, config.generations + 1)

    with progress_bar(run.console) as progress:
        task = progress.add_task("Evolving", total=config.generations, completed=saved.generation)
        for generation in left:
            training_seeds = seeds.training_seeds(config.seed, config.games, (generation - 1) * config.games)
            scores = try_out(genes, training_seeds)
            run.log(generation, {"score/train": scores.mean(), "score/train_best": scores.max()})
            rng = np.random.default_rng([config.seed, generation])
            played, genes = genes, breed(genes, scores, config.selection, config.tournament, rng)

            is_last = generation == config.generations
            if is_last or generation == 1 or generation % config.validate_every == 0:
                tried = played if is_last else played[[scores.argmax()]]
                results = try_out(tried, validation_seeds)
                run.log(generation, {"score/validation": results.max()})
                if saved.best_score is None or results.max() > saved.best_score:
                    saved.best_score, saved.best = float(results.max()), tried[results.argmax()].tolist()
                    save_agent(store.BEST, saved.best)
                save_agent(store.LAST, tried[results.argmax()])
                saved.generation, saved.genes = generation, genes.tolist()
                write_json(run.folder / CHECKPOINT, saved)
            progress.update(task, advance=1, description=f"Evolving, validation {in_words(saved.best_score)}")

    games = len(left) * config.population * config.games * run.scenario.seats
    run.console.print(
        f"Played {games:,} training games, with validation, "
        f"in {time.perf_counter() - started:.1f} s. Best validation score: {in_words(saved.best_score)}."
    )
    return genome.express(np.array(saved.best))


def _subject(name: str | None, scenario: Scenario) -> tuple[ScriptedBot, Genome]:
    from agents import loading
    from agents.scripted import ScriptedBot
    from train.evolution import Genome

    if name is None:
        name = "genetic" if "genetic" in loading.built_in(scenario) else "rule"
    bot = loading.load(name, scenario)
    if not isinstance(bot, ScriptedBot):
        raise InputError(f"{name!r} is no scripted bot, so it has no parameters to tune")
    genome = Genome(bot, held=loading.overrides(name, scenario))
    if not len(genome):
        raise InputError(f"{name!r} has no free parameter with a search range")
    return bot, genome


def _read_checkpoint(path: Path, shape: tuple[int, ...]) -> _Checkpoint | None:
    if not path.exists():
        return None
    saved: _Checkpoint = read_stored(path, _Checkpoint, "a population", FORMAT)
    sizes = {len(individual) for individual in (*saved.genes, saved.best)}
    if (
        len(saved.genes) != shape[0]
        or sizes != {shape[1]}
        or saved.generation < 1
        or saved.best_score is None
    ):
        raise InputError(f"{path} does not fit the run's population and bot")
    return saved


if __name__ == "__main__":
    cli.run(GAConfig, TRAINER, __doc__, train)
