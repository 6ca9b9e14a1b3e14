"""A paper's experiment: its bots, and the learners under each reward schedule.

A game's package of agents may hold a table `STUDIES`, with the fields of a `Study` under a scenario's name.
"""

from pathlib import Path

import numpy as np
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import envs
from agents import loading
from envs.core import seeds
from envs.core.errors import InputError
from envs.core.kernel import Array
from envs.core.settings import build
from eval import workers
from eval.games import play
from train import recipes
from train.config import BASELINE, format_spec
from train.config.studies import PaperConfig
from train.runs.run import open_run
from train.studies import paper_report
from train.studies.paper_report import Findings, Study
from train.studies.plan import Plan


def run_experiment(config: PaperConfig) -> Path:
    """Start or resume the paper's experiment, and return its folder."""
    config = recipes.checked(config)
    study, plan = planned(config)
    scenario, changes = plan.scenario, study.quick if config.quick else {}
    with workers.started(config.jobs, config.ray) as pool, open_run(config, scenario) as run:
        groups = plan.train(run.folder, run.console, pool)
        curves = {group: _learning_curves(runs) for group, runs in groups.items()}
        *_, last_run = plan.runs.values()  # all of the groups' runs play the same validation games
        games = seeds.validation_seeds(last_run.validation_games)
        baseline = float(play(scenario, loading.load(BASELINE, scenario), games).scores.mean())

        agents = {name: [format_spec(name, changes.get(name, {}))] for name in study.scripted}
        agents |= {name: [str(run.folder / "runs" / name)] for name in study.trained}
        bots = plan.compare(agents, run.folder, run.console, pool)
        rewards = plan.compare({BASELINE: [BASELINE], **groups}, run.folder, run.console, pool)
        paper_report.write(run, study, Findings(bots, rewards, curves, baseline))
    return run.folder


def planned(config: PaperConfig) -> tuple[Study, Plan]:
    """Check a config, and return the scenario's study and the plan of its runs."""
    scenario = envs.scenario(config.env)
    if (entry := loading.scenario_entry("STUDIES", scenario)) is None:
        raise InputError(f"the scenario {scenario.name!r} has no paper to reproduce")
    study = build(Study, entry)
    return study, Plan(config, config.env, study.quick if config.quick else {}, study.trained)


def _learning_curves(runs: list[str]) -> tuple[Array, Array]:
    """Read the runs' mean validation steps, and their scores. A resumed run may have logged a step twice."""
    curves = []
    for folder in runs:
        events = EventAccumulator(folder, {"scalars": 0}, purge_orphaned_data=False).Reload()
        if "score/validation" not in events.Tags()["scalars"]:
            raise InputError(f"{folder} has lost its TensorBoard log: delete the folder to train it again")
        curves.append(sorted({at.step: at.value for at in events.Scalars("score/validation")}.items()))
    steps, scores = np.moveaxis(np.array(curves), 2, 0)
    return steps.mean(axis=0), scores
