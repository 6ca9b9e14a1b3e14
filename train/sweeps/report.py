"""What a sweep prints, and its best agent."""

import shlex
from typing import TYPE_CHECKING

import numpy as np
from rich import box
from rich.table import Column, Table

from agents import store
from agents.store.atomic import write_atomically
from train.runs.run import Run, flag_words
from train.sweeps.study import FIRST_SEED, TRIALS, Study, Trial

if TYPE_CHECKING:
    from train.sweep import SweepConfig

SHOWN = 10


def note(run: "Run[SweepConfig]", study: Study, number: int, trial: Trial) -> None:
    """One line for a trial that has ended."""
    if trial.error:
        outcome = f"failed: {trial.error}"
    else:
        outcome = _written(study, trial.score)
        outcome += f", pruned after {len(trial.scores)} of {run.config.runs} runs" * (trial.state == "pruned")
    run.console.print(f"Trial {number} ({_values(trial)}): {outcome}")


def conclude(run: "Run[SweepConfig]", study: Study) -> None:
    """Show the best trials, and keep the best run of the best one as the sweep's own agent."""
    config, trials = run.config, study.trials
    ranked = [number for number, trial in enumerate(trials) if trial.state == "complete"]
    ranked.sort(key=lambda number: -trials[number].score)
    numbers = (Column(text, justify="right", no_wrap=True) for text in ("Trial", "Score", "Worst", "Best"))
    table = Table(*numbers, Column("Values", overflow="fold"), box=box.SIMPLE_HEAD)
    for number in ranked[:SHOWN]:
        trial = trials[number]
        scores = (_written(study, score) for score in (trial.score, min(trial.scores), max(trial.scores)))
        table.add_row(str(number), *scores, _values(trial))
    run.console.print(table)

    best = trials[ranked[0]]
    source = study.run_folder(run.folder, ranked[0], int(np.argmax(best.scores)))
    write_atomically(run.folder / store.BEST, (source / store.BEST).read_bytes())
    settings = {"env": config.env} | ({"opponents": config.opponents} if config.opponents else {})
    command = ["python", "-m", f"train.{config.trainer}"]
    command += flag_words(settings | study.space.settings(best.values))
    run.console.print(
        f"{len(ranked)} of {len(trials)} trials finished; {TRIALS} lists all. Scores are "
        f"{'shares of all scores' if study.scenario.seats > 1 else 'means'} on validation seeds "
        f"{FIRST_SEED}-{FIRST_SEED + config.validation_games - 1}, and the winner's includes its luck.\n"
        f"The sweep's agent is that of {source}. Train with the best values:\n  {shlex.join(command)}"
    )
    run.finish(study.rivals)


def _values(trial: Trial) -> str:
    return " ".join(f"{name}={shlex.quote(str(value))}" for name, value in trial.values.items())


def _written(study: Study, score: float) -> str:
    return f"{score:.1f}%" if study.scenario.seats > 1 else f"{score:,.1f}"
