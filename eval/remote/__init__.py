"""Run one of our agents as a contest bot, against a contest's own engine or server.

Begin with `play`, which joins a server, and talks to no host but the one that it is given. `stdio` plays
the protocols of standard input and output, for an engine that starts the bot or on a TCP connection.
"""

import asyncio
import os
from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import BinaryIO, cast

import agents
from envs.core.errors import InputError
from envs.core.scenario import Scenario
from envs.core.settings import as_name
from eval.remote import stdio


def play(
    scenario: Scenario,
    agent: str | os.PathLike[str],
    server: str,
    *,
    name: str = "contestgym",
    key: str | None = None,
    arena: bool = False,
    games: int = 1,
    patience: float = 1.0,
    say: Callable[[str], None] = print,
) -> None:
    """Play games on a server.

    Args:
        scenario: The scenario that the agent was made for.
        agent: The agent's name, in any form that `agents.load` takes.
        server: The server's URL: `http://HOST:PORT`, or `tcp://HOST:PORT` for a game without an HTTP API.
        name: What the bot calls itself.
        key: The secret by which an HTTP server knows the player. By default it is `name`.
        arena: Whether to wait for other players, on a server that also has training games.
        games: The number of games to play.
        patience: The factor on the contest's time limits, for a TCP server whose limits were raised.
        say: Called with a line about each game.

    Raises:
        InputError: The server cannot be reached, refuses the player, or breaks the protocol.
    """
    # These load aiohttp, for which a `stdio.Bot` has no time while an engine's clock runs.
    from envs.core.hosting import AgentFactory, ClientContext
    from eval.remote import connections

    url = connections.server_url(server, scenario)
    if scenario.game.client:
        factory = AgentFactory(as_name(agent), agents.load)
        context = partial(ClientContext, scenario, factory, name, key or name, arena)
        asyncio.run(connections.play_over_http(scenario.game.client, context, url, games, say))
        return
    if arena or key:
        raise InputError(f"a {scenario.name} server knows neither --arena nor --key")
    for _ in range(games):
        with closing(stdio.Bot(scenario, agent, name)) as bot:
            bot.prepare()
            with (
                connections.connect(url) as connection,
                connection.makefile("rb") as reader,
                connection.makefile("wb", 0) as raw,  # unbuffered, so that closing it cannot fail
            ):
                missed = bot.play_game(reader, cast(BinaryIO, raw), patience)
        say(f"{name}: the game is over, with {missed:,} turns missed")
