"""Running a sweep from start to finish, and what it prints."""

import shlex
from dataclasses import replace
from pathlib import Path

import numpy as np
from rich import box
from rich.table import Column, Table

from agents import store
from agents.store.atomic import write_atomically
from eval import workers
from train import recipes
from train.config import NETWORK_CONFIGS
from train.config.studies import SweepConfig
from train.recipes.inheritance import inherited_settings
from train.runs.run import Run, flag_words, open_run
from train.sweeps.trials import FIRST_SEED, TRIALS, Sweep, SweepTrial

SHOWN = 10


def run_sweep(config: SweepConfig) -> Path:
    """Start or resume a sweep, and return its folder."""
    config = recipes.checked(config)
    sweep = Sweep(config := _with_inherited_env(config))
    with workers.started(config.jobs, config.ray) as pool, open_run(config, sweep.scenario) as run:
        for number, trial in sweep.run_trials(run.folder, pool):
            outcome = f"failed: {trial.error}" if trial.error else _format_score(sweep, trial.score)
            if trial.state == "pruned":
                outcome += f", pruned after {len(trial.scores)} of {config.runs} runs"
            run.console.print(f"Trial {number} ({_values(trial)}): {outcome}")
        _conclude(run, sweep)
    return run.folder


def _with_inherited_env(config: SweepConfig) -> SweepConfig:
    """A new sweep whose trials all start from one run plays that run's scenario, unless it names another."""
    held = {name.strip().lower(): value for name, _, value in (text.partition("=") for text in config.set)}
    if config.resume or config.env != SweepConfig.env or config.trainer not in NETWORK_CONFIGS:
        return config
    given = {"init": held.get("init", "").strip(), "opponents": config.opponents}
    return replace(
        config, env=inherited_settings(NETWORK_CONFIGS[config.trainer], given).get("env", config.env)
    )


def _conclude(run: Run[SweepConfig], sweep: Sweep) -> None:
    """Show the best trials, and keep the best run of the best one as the sweep's own agent."""
    config, trials = run.config, sweep.trials
    ranked = [number for number, trial in enumerate(trials) if trial.state == "complete"]
    ranked.sort(key=lambda number: -trials[number].score)
    numbers = (Column(text, justify="right", no_wrap=True) for text in ("Trial", "Score", "Worst", "Best"))
    table = Table(*numbers, Column("Values", overflow="fold"), box=box.SIMPLE_HEAD)
    for number in ranked[:SHOWN]:
        trial = trials[number]
        scores = trial.score, min(trial.scores), max(trial.scores)
        table.add_row(str(number), *(_format_score(sweep, score) for score in scores), _values(trial))
    run.console.print(table)

    best = trials[ranked[0]]
    source = sweep.run_folder(run.folder, ranked[0], int(np.argmax(best.scores)))
    write_atomically(run.folder / store.BEST, (source / store.BEST).read_bytes())
    flags = sweep.flags(best.values)
    if sweep.first_defaults:  # name each setting whose default has changed since
        flags = recipes.flags_of(sweep.run_config(best.values, 0))
        flags = {name: value for name, value in flags.items() if name not in ("seed", "final_games", "quiet")}
    command = ["python", "-m", f"train.{config.trainer}", *flag_words(flags)]
    run.console.print(
        f"{len(ranked)} of {len(trials)} trials finished; {TRIALS} lists all. Scores are "
        f"{'shares of all scores' if sweep.scenario.seats > 1 else 'means'} on validation seeds "
        f"{FIRST_SEED}-{FIRST_SEED + config.validation_games - 1}, and the winner's includes its luck.\n"
        f"The sweep's agent is that of {source}. Train with the best values:\n  {shlex.join(command)}"
    )
    run.finish(sweep.validation_opponents)


def _values(trial: SweepTrial) -> str:
    return " ".join(f"{name}={shlex.quote(str(value))}" for name, value in trial.values.items())


def _format_score(sweep: Sweep, score: float) -> str:
    return f"{score:.1f}%" if sweep.scenario.seats > 1 else f"{score:,.1f}"
