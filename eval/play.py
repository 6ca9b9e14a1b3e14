"""Run an agent as a contest bot: the contest's own engine starts this command and talks to it.

The map's size and the constants come from the engine. If there is no time to compile the agent, the command
stops before its first turn: run it with --compile first. With --server it joins a server instead.

Examples:
    python -m eval.play --env halite --agent ppo --compile
    halite --width 32 --height 32 "python -m eval.play --env halite --agent ppo" ./rival
    python -m eval.compare --env halite --agents "exec:python -m eval.play --env halite" --seeds 1
    python -m eval.play --env vindinium --agent ppo --server http://127.0.0.1:8080 --arena --games 10
"""

import sys
import time
from contextlib import closing
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

STARTED = time.monotonic()  # the engine's clock is running, and the imports take a while

from envs.core.errors import InputError  # noqa: E402
from envs.core.settings import between  # noqa: E402
from eval.cli import command  # noqa: E402

if TYPE_CHECKING:
    from envs.core.scenario import Scenario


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
    compile: bool = False
    """Play no game, but compile the agent for all sizes and numbers of players."""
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
    if config.compile:
        _compile(scenario, config)
        return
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
        raise InputError("name the server to play on, as in --server http://127.0.0.1:8080")

    from eval.remote import stdio

    stdio.play_game(
        scenario,
        config.agent,
        sys.stdin.buffer,
        sys.stdout.buffer,
        name=config.name,
        patience=config.patience,
        started=STARTED,
    )


def _compile(scenario: "Scenario", config: PlayConfig) -> None:
    from eval.remote import stdio

    if config.server is not None or scenario.game.client:
        raise InputError("leave out --compile: the agent is compiled anyway before it joins a server")
    if config != PlayConfig(config.env, config.agent, config.name, config.patience, compile=True):
        raise InputError("--compile plays no game, so it takes no --games, --arena or --key")
    with closing(stdio.Bot(scenario, config.agent)) as bot:
        bot.prepare()
    print(f"{config.agent} is compiled for {scenario.name}.")


if __name__ == "__main__":
    command.run(PlayConfig, "eval.play", __doc__, main)
