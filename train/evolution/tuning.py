"""A run of the genetic algorithm: its generations, its validations and its checkpoint."""

import time
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np

import envs
from agents import loading, scripted, store
from agents.scripted import ScriptedBot
from agents.store.atomic import write_json
from envs.core import seeds
from envs.core.agent import Agent
from envs.core.errors import InputError
from envs.core.kernel import Array
from envs.core.match.opponents import load_opponents
from envs.core.scenario import Scenario
from envs.core.settings import between
from envs.core.settings.files import read_stored
from eval import workers
from eval.cli.console import progress_bar
from eval.games import faults
from train import recipes
from train.config import OnLog
from train.config.ga import GAConfig
from train.evolution.fitness import fitness
from train.evolution.genes import Genome, breed, founders
from train.runs.run import Run, format_score, open_run, opponent_names

CHECKPOINT, FORMAT = "population.json", 1


class _Checkpoint(msgspec.Struct):
    """The content of `CHECKPOINT`. The fields' names are its keys."""

    format: int
    generation: int
    """How many generations have been played."""
    genes: list[list[Annotated[float, between(0, 1)]]]
    """The generation that plays next."""
    best_score: float | None = None
    best: list[Annotated[float, between(0, 1)]] = []


def tune(config: GAConfig, on_log: OnLog | None = None) -> Path:
    """Evolve a bot's parameters, or resume `config.resume`, and return the run's folder."""
    config = recipes.checked(config)
    scenario = envs.scenario(config.env)
    bot, genome = _load_bot(config.bot, scenario)
    opponents = load_opponents(config.opponents or None, scenario)
    with workers.started(config.jobs, config.ray) as pool, open_run(config, scenario, on_log=on_log) as run:
        measure = "share of all scores" if opponents else "score"
        against = opponent_names(config.opponents, scenario)
        run.console.print(f"{config.env}: fitness {measure}, opponents {against}")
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

    def save_agent(name: str, individual: Any) -> None:
        run.save_agent(name, scripted.KIND, bot.stored_settings(genome.express(np.array(individual))), {})

    def fitness_of(individuals: Array, games: Array) -> Array:
        variants = list(map(genome.express, individuals))
        return fitness(bot, variants, games, opponents, pool, partial(faults.write, folder=run.folder))

    def describe(score: Any) -> str:
        return f"{score:.1f}% of all scores" if opponents else format_score(score)

    config = run.config
    first = founders(config.population, genome, np.random.default_rng([config.seed, 0]))
    saved = _checkpoint(run.folder / CHECKPOINT, first)
    genes, validation_seeds = np.array(saved.genes), seeds.validation_seeds(config.validation_games)
    run.resumed_at = saved.generation + 1
    started, left = time.perf_counter(), range(saved.generation + 1, config.generations + 1)

    with progress_bar(run.console) as progress:
        task = progress.add_task("Evolving", total=config.generations, completed=saved.generation)
        for generation in left:
            training_seeds = seeds.training_seeds(config.seed, config.games, (generation - 1) * config.games)
            scores = fitness_of(genes, training_seeds)
            run.log(generation, {"score/train": scores.mean(), "score/train_best": scores.max()})
            rng = np.random.default_rng([config.seed, generation])
            played, genes = genes, breed(genes, scores, config.selection, config.tournament, rng)

            is_last = generation == config.generations
            if is_last or generation == 1 or generation % config.validate_every == 0:
                candidates = played if is_last else played[[scores.argmax()]]
                results = fitness_of(candidates, validation_seeds)
                winner = candidates[results.argmax()]
                run.log(generation, {"score/validation": results.max()})
                if saved.best_score is None or results.max() > saved.best_score:
                    saved.best_score, saved.best = float(results.max()), winner.tolist()
                    save_agent(store.BEST, saved.best)
                save_agent(store.LAST, winner)
                saved.generation, saved.genes = generation, genes.tolist()
                write_json(run.folder / CHECKPOINT, saved)
            progress.update(task, advance=1, description=f"Evolving, validation {describe(saved.best_score)}")

    games = len(left) * config.population * config.games * run.scenario.seats
    run.console.print(
        f"Played {games:,} training games, with validation, "
        f"in {time.perf_counter() - started:.1f} s. Best validation score: {describe(saved.best_score)}."
    )
    return genome.express(np.array(saved.best))


def _load_bot(name: str | None, scenario: Scenario) -> tuple[ScriptedBot, Genome]:
    if name is None:
        name = "genetic" if "genetic" in loading.built_in(scenario) else "rule"
    bot = loading.load(name, scenario)
    if not isinstance(bot, ScriptedBot):
        raise InputError(f"{name!r} is no scripted bot, so it has no parameters to tune")
    genome = Genome(bot, held=loading.overrides(name, scenario))
    if not len(genome):
        raise InputError(f"{name!r} has no free parameter with a search range")
    return bot, genome


def _checkpoint(path: Path, first: Array) -> _Checkpoint:
    """Read a run's checkpoint. A run that has none begins with the generation `first`."""
    if not path.exists():
        return _Checkpoint(FORMAT, 0, first.tolist())
    saved = read_stored(path, _Checkpoint, "a population", FORMAT)
    shape = len(saved.genes), *{len(individual) for individual in (*saved.genes, saved.best)}
    if shape != first.shape or saved.generation < 1 or saved.best_score is None:
        raise InputError(f"{path} does not fit the run's population and bot")
    return saved
