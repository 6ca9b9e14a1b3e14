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
from functools import partial
from typing import Annotated

STARTED = time.monotonic()  # the engine's clock is running, and the imports take a while

from envs.core.errors import InputError  # noqa: E402
from envs.core.settings import between  # noqa: E402
from eval.cli import command  # noqa: E402


@dataclass(frozen=True)
class PlayConfig:
    env: str = "halite-solo"
    """The scenario that the agent was made for."""
    agent: str = "rule"
    """The agent: a built-in, a run directory, a weights file or module:attribute."""
    name: str = "contestgym"
    """What the bot calls itself."""
    patience: Annotated[float, between(0.001, 1_000_000)] = 1.0
    """The factor on the contest's time limits, for an engine whose limits were raised."""
    compile: bool = False
    """Play no game, but compile the agent for all sizes and numbers of players."""
    server: str | None = None
    """The URL of a server to play on: http://HOST:PORT or tcp://HOST:PORT."""
    games: Annotated[int, between(1, 1_000_000)] = 1
    """How many games to play on the server."""
    arena: bool = False
    """Wait for other players, on a server that also has training games."""
    key: str | None = None
    """The secret by which an HTTP server knows you. The default is the name."""


def main(config: PlayConfig) -> None:
    import envs
    from eval import remote
    from eval.remote.stdio import Bot

    scenario, say = envs.scenario(config.env), partial(print, flush=True)
    needs_server = config.games > 1 or config.arena or config.key
    if config.compile:
        if config.server is not None or scenario.game.client:
            raise InputError("leave out --compile: the agent is compiled anyway before it joins a server")
        if needs_server or config.key is not None:
            raise InputError("--compile plays no game, so it takes no --games, --arena or --key")
        with closing(Bot(scenario, config.agent)) as bot:
            bot.prepare()
        say(f"{config.agent} is compiled for {scenario.name}.")
    elif config.server is not None:
        options = {name: getattr(config, name) for name in ("name", "key", "arena", "games", "patience")}
        remote.play(scenario, config.agent, config.server, say=say, **options)
    elif needs_server or scenario.game.client:
        raise InputError("name the server to play on, as in --server http://127.0.0.1:8080")
    else:
        with closing(Bot(scenario, config.agent, config.name)) as bot:
            bot.play_game(sys.stdin.buffer, sys.stdout.buffer, config.patience, STARTED)


if __name__ == "__main__":
    command.run(PlayConfig, "eval.play", __doc__, main)
