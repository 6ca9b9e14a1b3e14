"""Compile ahead of time, for a container image or for a cluster whose jobs should not each wait for that.

With no flags it compiles every scenario, view, simulator and built-in agent, on all cores. The code goes
where later runs look for it: into NUMBA_CACHE_DIR if that is set. It fits only the same kind of CPU.

Examples:
    python -m eval.compile
    python -m eval.compile --env ants halite --agents rule ppo --views compact
"""

from dataclasses import dataclass
from typing import Annotated

from envs.core.settings import between
from eval import workers
from eval.cli import command


@dataclass(frozen=True)
class CompileConfig:
    env: tuple[str, ...] = ()
    """The scenarios; by default all."""
    agents: tuple[str, ...] | None = None
    """The agents, each with its own view; by default all that are built in."""
    views: tuple[str, ...] | None = None
    """The views, each for every interface; by default all."""
    training: bool = True
    """Also compile what default runs of train.dqn and train.ppo need."""
    jobs: Annotated[int, between(workers.ALL, workers.MAX_JOBS)] = workers.ALL
    """Worker processes; -1 is one for each core."""


def main(config: CompileConfig) -> None:
    from eval.cli.console import plain_console
    from eval.precompiling import tasks

    stages = tasks.stages(config.env, config.agents, config.views, config.training)
    console = plain_console()
    total = sum(map(len, stages))
    with workers.started(config.jobs) as pool:
        for done, label in enumerate(tasks.run(stages, pool), 1):
            console.print(f"{done} of {total}: {label}")
    console.print("All is compiled.")


if __name__ == "__main__":
    command.run(CompileConfig, "eval.compile", __doc__, main)
