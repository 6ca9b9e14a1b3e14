"""Compiles part of what a command needs on another core, while the command itself compiles its game's step.

The two processes share only the cache. The command takes the step's kernels from first to last, beginning
with the rules of a turn, and the other process takes them from the end.
"""

import os
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress

import agents
import envs
from agents import store
from agents.loading import LABELLED, base_name, built_in, existing_path
from envs.core.batch import Batch
from envs.core.errors import InputError
from envs.core.kernel import compile_kernel
from envs.core.kernel.cache import NotCompiled, only_cached
from envs.core.kernel.progress import on_compiling
from envs.core.match.opponents import DEFAULT
from envs.core.process.threads import available_cores
from envs.core.scenario import Scenario
from eval.workers import end_with


@contextmanager
def alongside(scenario: Scenario, names: Iterable[str]) -> Iterator[None]:
    """If the block has to compile a game, start a process that shares that work, for the agents `names`.

    That process only fills the cache, and ends with the block. If it fails, the block compiles for itself.
    Enter the block before loading the agents, so that the process is at work while torch is imported.
    """
    started: list[subprocess.Popen[bytes]] = []

    def start() -> None:
        if not started and available_cores() > 1:
            arguments = [str(os.getpid()), scenario.name, *_plan(scenario, names)]
            command, silent = [sys.executable, "-P", "-m", __name__, *arguments], subprocess.DEVNULL
            environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
            started.append(
                subprocess.Popen(command, env=environment, stdin=silent, stdout=silent, stderr=silent)
            )
            stack.enter_context(started[0])
            stack.callback(started[0].kill)

    with ExitStack() as stack, on_compiling(start):
        try:
            with only_cached():
                _compile_opening(scenario)
        except NotCompiled:
            start()
        yield


def _plan(scenario: Scenario, names: Iterable[str]) -> list[str]:
    """Return the view in which the first agent plays, and then the names of the built-in agents."""
    known, view = built_in(scenario), scenario.options.view
    named = [labelled[2] if (labelled := LABELLED.fullmatch(name)) else name for name in names] or [DEFAULT]
    if weights := existing_path(str(known.get(base_name(named[0]), named[0]))):
        with suppress(InputError):
            view = str(store.load(weights).settings.get("view", view))
    return [view, *(name for name in dict.fromkeys([DEFAULT, *map(base_name, named)]) if name in known)]


def _compile_opening(scenario: Scenario) -> None:
    compile_kernel(scenario.engine.reset, scenario.engine.new_state(scenario.config, 1, 1), 0, 0)


def compile_parts(scenario: Scenario) -> None:
    """Compile the kernels of the view and of a new game, for the types with which the step calls them."""
    storage = Batch(scenario, 1, threads=1).storage
    sight, canvas, observation = (
        storage.source.sight,
        storage.source.canvas,
        storage.buffers[0].observation[0],
    )
    compile_kernel(scenario.view.observe, sight, canvas, 0, 0, 0, observation)
    if refresh_for := getattr(scenario.view, "refresh_for", None):
        compile_kernel(refresh_for, sight, canvas, 0, True, range(1))
    else:
        compile_kernel(scenario.view.refresh, sight, canvas, 0, True)
    _compile_opening(scenario)


def _compile(scenario: Scenario, view: str, names: Sequence[str]) -> None:
    """An agent compiles for a table without rows too, so it need not wait for the game."""
    compile_parts(scenario.replace(view=view))
    others = {}
    for name in names:
        agent = agents.load(name, scenario)
        batch = Batch(scenario.seen_by(agent.options), 1, threads=1, observe=bool(agent.options))
        agent.start(1)
        agent.act(batch.sight, batch.rows)
        if batch.scenario.options.view != view:
            others[batch.scenario.options.view] = batch
    for batch in others.values():
        batch.reset()


if __name__ == "__main__":
    end_with(int(sys.argv[1]))
    _compile(envs.scenario(sys.argv[2]), sys.argv[3], sys.argv[4:])
