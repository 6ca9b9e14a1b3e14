"""Compiles a command's bots on another core, while the command itself compiles their game."""

import os
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager

import agents
import envs
from agents.loading import LABELLED, base_name, built_in
from envs.core.batch import Batch
from envs.core.kernel.progress import on_compiling
from envs.core.match.opponents import DEFAULT
from envs.core.process.threads import available_cores
from envs.core.scenario import Scenario
from eval.workers import end_with


@contextmanager
def alongside(scenario: Scenario, names: Iterable[str]) -> Iterator[None]:
    """If the block has to compile a game, start a process that compiles the built-in bots among `names`.

    That process only fills the cache, and ends with the block. If it fails, the block compiles for itself.
    """
    known = built_in(scenario)
    named = [base_name(labelled[2] if (labelled := LABELLED.fullmatch(name)) else name) for name in names]
    bots = [name for name in dict.fromkeys([DEFAULT, *named]) if isinstance(known.get(name), str)]
    command = [sys.executable, "-P", "-m", __name__, str(os.getpid()), scenario.name, *bots]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    started: list[subprocess.Popen[bytes]] = []

    def start() -> None:
        if not started and available_cores() > 1:
            silent = subprocess.DEVNULL
            started.append(
                subprocess.Popen(command, env=environment, stdin=silent, stdout=silent, stderr=silent)
            )
            stack.enter_context(started[0])
            stack.callback(started[0].kill)

    with ExitStack() as stack, on_compiling(start):
        yield


def _compile(scenario: Scenario, bots: Iterable[str]) -> None:
    """A bot compiles for a table without rows too, so it need not wait for the game."""
    batch = Batch(scenario, 1, threads=1, observe=False)
    for name in bots:
        bot = agents.load(name, scenario)
        bot.start(1)
        bot.act(batch.sight, batch.rows)
    batch.reset()  # a command whose first agent has another view needs this next


if __name__ == "__main__":
    end_with(int(sys.argv[1]))
    _compile(envs.scenario(sys.argv[2]), sys.argv[3:])
