"""The work of `eval.compile`: taking a step in each way in which a scenario can be used."""

import contextlib
import io
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import agents
import envs
from agents.loading import built_in, check_name
from envs import registry
from envs.api.gym import GymEnv
from envs.core import seeds
from envs.core.errors import InputError
from envs.core.match import Match
from envs.core.observer import Observer
from envs.core.process.pool import run_all
from envs.core.scenario import Scenario
from envs.core.simulator import Simulator
from eval.workers import Workers

_SHORT_RUN = (
    "--steps 64 --games 2 --batch-size 8 --validations 1 --validation-games 1 --final-games 0 --quiet"
)


class Task(NamedTuple):
    label: str
    work: Callable[[], None]


def stages(
    specs: Sequence[str], names: Sequence[str] | None, views: Sequence[str] | None, training: bool
) -> list[list[Task]]:
    """Return lists of tasks that can run side by side. Each list reuses the code of those before it.

    The arguments are the flags of `eval.compile`.
    """
    rules, viewed, played, trained = [], [], [], []
    for scenario in map(envs.scenario, specs or registry.names()):
        rules.append(Task(f"the rules of {scenario.spec}", partial(_rules, scenario)))
        for view in scenario.game.views if views is None else views:
            viewed.append(
                Task(f"{scenario.name} with the view {view}", partial(_view, scenario.replace(view=view)))
            )
        viewed.append(Task(f"the simulator of {scenario.name}", partial(_simulator, scenario)))
        for name in built_in(scenario) if names is None else names:
            check_name(name, scenario)
            played.append(Task(f"{name} in {scenario.name}", partial(_agent, scenario, name)))
        if training:
            trained.append(Task(f"the trainers in {scenario.name}", partial(_trainers, scenario)))
    return [rules, viewed, played, trained]


def run(stages: Sequence[Sequence[Task]], workers: Workers) -> Iterator[str]:
    """Carry out the tasks, and yield the label of each that ends."""
    for tasks in stages:
        for index, _ in workers.as_completed(_quietly, [(task.work,) for task in tasks]):
            yield tasks[index].label


def _quietly(work: Callable[[], None]) -> None:
    with contextlib.redirect_stderr(io.StringIO()):
        work()


def _rules(scenario: Scenario) -> None:
    batch = envs.batch(scenario.spec, threads=1)
    batch.step(batch.rows.mask.argmax(1))
    run_all(int, [(), ()])  # for the pool's own kernel
    if scenario.game.boards is not None:
        batch.boards(), batch.states(), batch.cells()


def _view(scenario: Scenario) -> None:
    state = envs.batch(scenario.spec, threads=1).state
    for observe in False, True:
        Observer(scenario, observe=observe).rows(state)
    env = GymEnv(scenario.spec, **({"opponents": "random"} if scenario.seats > 1 else {}))
    env.reset()
    env.step(env.action_space.sample())
    envs.parallel_env(scenario.spec).reset()
    envs.aec_env(scenario.spec).reset()


def _simulator(scenario: Scenario) -> None:
    """Search from a game, and start one from a position."""
    batch, simulator = envs.batch(scenario.spec, threads=1), Simulator(scenario, 2)
    simulator.determinize(batch.sight, 0, 0)
    simulator.step(simulator.rows.mask.argmax(1))
    simulator.copy(0)
    simulator.rollout(1)
    simulator.scores.sum()
    batch.reset(position={} if scenario.game.contents else batch.position())


def _agent(scenario: Scenario, name: str) -> None:
    """Let it play in the learner's seat, where it also explains itself, and in all others."""
    agent = agents.load(name, scenario)
    agent.start(1)
    match = Match(scenario.seen_by(agent.options), 1, name if scenario.seats > 1 else None, threads=1)
    match.invite(agent)
    match.reset(seeds.training_seeds(0, 1))
    while not len(match.rows):
        match.step([])
    actions = agent.act(match.sight, match.rows)
    if explain := getattr(agent, "explain", None):
        explain(match.sight, match.rows, actions)
    match.step(actions)
    match.close()


def _trainers(scenario: Scenario) -> None:
    for trainer, flags in ("ppo", ["--rollout", "32"]), ("dqn", ["--learning-starts", "16"]):
        with tempfile.TemporaryDirectory() as folder:
            command = [sys.executable, "-m", f"train.{trainer}", "--env", scenario.spec, *_SHORT_RUN.split()]
            done = subprocess.run([*command, *flags, "--out", Path(folder)], capture_output=True, text=True)
        if done.returncode:
            raise InputError(f"train.{trainer} failed in {scenario.name}: {done.stderr.splitlines()[-1:]}")
