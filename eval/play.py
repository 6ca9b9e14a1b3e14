"""Run an agent as a contest bot: the contest's own engine starts this command and talks to it.

The map's size and the constants come from the engine. While the agent is still loading, and whenever it
is too slow, the turn is answered in time without orders.

Examples:
    halite --width 32 --height 32 "python -m eval.play --env halite --agent ppo" ./rival
    python -m eval.compare --env halite --agents "exec:python -m eval.play --env halite" --seeds 1
"""

import sys
import time
from dataclasses import dataclass
from typing import Annotated

STARTED = time.monotonic()  # the engine's clock is running, and the imports take a while

from envs.core.settings import between  # noqa: E402
from eval import command  # noqa: E402


@dataclass(frozen=True)
class PlayConfig:
    env: str = "halite-solo"
    """The scenario that the agent was made for."""
    agent: str = "rule"
    """A built-in, a run directory, a weights file or module:attribute."""
    name: str = "contestgym"
    """What the bot calls itself."""
    patience: Annotated[float, between(0.001, 1_000_000)] = 1.0
    """The factor on the contest's time limits, for an engine whose limits were raised."""


def main(config: PlayConfig) -> None:
    import envs
    from eval import player

    player.play(
        envs.scenario(config.env),
        config.agent,
        sys.stdin.buffer,
        sys.stdout.buffer,
        name=config.name,
        patience=config.patience,
        started=STARTED,
    )


if __name__ == "__main__":
    command.run(PlayConfig, "eval.play", __doc__, main)
