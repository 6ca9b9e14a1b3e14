"""Run an agent as a contest bot: the contest's own engine starts this command and talks to it.

The map's size and the constants come from the engine. While the agent is still loading, and whenever it
is too slow, the turn is answered in time without orders. With --server it joins a server instead.

Examples:
    halite --width 32 --height 32 "python -m eval.play --env halite --agent ppo" ./rival
    python -m eval.compare --env halite --agents "exec:python -m eval.play --env halite" --seeds 1
    python -m eval.play --env vindinium --agent ppo --server http://127.0.0.1:8080 --arena --games 10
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
    server: str | None = None
    """The URL of a server to play on: http://HOST:PORT or tcp://HOST:PORT."""
    games: Annotated[int, between(1, 1_000_000)] = 1
    """How many games to play there."""
    arena: bool = False
    """Wait for other players, on a server that also has training games."""
    key: str | None = None
    """The secret by which such a server knows you. By default the name."""


def main(config: PlayConfig) -> None:
    import envs

    scenario = envs.scenario(config.env)
    if config.server is not None:
        from eval import remote

        remote.play(
            scenario,
            config.agent,
            config.server,
            name=config.name,
            key=config.key,
            arena=config.arena,
            games=config.games,
            patience=config.patience,
            say=lambda line: print(line, flush=True),
        )
        return
    if scenario.game.client or config.games > 1 or config.arena or config.key:
        raise envs.InputError("name the server to play on, as in --server http://127.0.0.1:8080")

    from eval import player

    player.play(
        scenario,
        config.agent,
        sys.stdin.buffer,
        sys.stdout.buffer,
        name=config.name,
        patience=config.patience,
        started=STARTED,
    )


if __name__ == "__main__":
    command.run(PlayConfig, "eval.play", __doc__, main)
