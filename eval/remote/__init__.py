"""Play as a client of a contest's server. It talks to the server that it is given and to no other."""

import asyncio
import os
import socket
from collections.abc import Callable, Mapping
from contextlib import aclosing, closing
from functools import partial
from pkgutil import resolve_name
from typing import BinaryIO, cast

import aiohttp
from yarl import URL

import agents
from envs.core.errors import InputError
from envs.core.hosting import AgentFactory, ClientContext
from envs.core.scenario import Scenario
from envs.core.settings import as_name
from eval.remote import stdio

MAX_ANSWER_BYTES = 2**23
CONNECT_SECONDS, ANSWER_SECONDS = 10, 24 * 3600  # an arena answers when it has found other players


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
    """Play `games` games, and `say` a line about each. `key` is by default the name."""
    url = _checked(server, scenario)
    if scenario.game.client:
        visit = partial(
            ClientContext, scenario, AgentFactory(as_name(agent), agents.load), name, key or name, arena
        )
        asyncio.run(_visit(scenario.game.client, visit, url, games, say))
        return
    if arena or key:
        raise InputError(f"a {scenario.name} server knows neither --arena nor --key")
    for _ in range(games):
        with closing(stdio.Bot(scenario, agent, name)) as bot:
            bot.prepare()
            with (
                _connected(url) as connection,
                connection.makefile("rb") as reader,
                connection.makefile("wb", 0) as raw,  # unbuffered, so that closing it cannot fail
            ):
                missed = bot.play(reader, cast(BinaryIO, raw), patience)
        say(f"{name}: the game is over, with {missed:,} turns missed")


def _checked(server: str, scenario: Scenario) -> URL:
    if not (scenario.game.client or scenario.game.wire):
        raise InputError(f"{scenario.name} has no protocol to play by")
    schemes = ("http", "https") if scenario.game.client else ("tcp",)
    try:
        url = URL(server)
        if url.scheme in schemes and url.host and url.port:
            return url
    except ValueError:
        pass
    raise InputError(
        f"expected a {scenario.name} server such as {schemes[0]}://127.0.0.1:8080, got {server!r}"
    )


def _connected(url: URL) -> socket.socket:
    try:
        connection = socket.create_connection((url.host, url.port or 0), CONNECT_SECONDS)
    except (OSError, UnicodeError) as error:
        raise InputError(f"cannot reach {url}: {error}") from None
    connection.settimeout(None)
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return connection


async def _visit(
    client: str, visit: Callable[..., ClientContext], url: URL, games: int, say: Callable[[str], None]
) -> None:
    timeout = aiohttp.ClientTimeout(total=ANSWER_SECONDS, connect=CONNECT_SECONDS)
    async with (
        aiohttp.ClientSession(timeout=timeout) as session,
        aclosing(resolve_name(client)(visit(partial(_ask, session, url)))) as results,
    ):
        async for line in results:
            say(line)
            if not (games := games - 1):
                return
    raise InputError(f"the player is out, with {games:,} of its games left to play")


async def _ask(
    session: aiohttp.ClientSession, server: URL, method: str, path: str, fields: Mapping[str, str]
) -> bytes:
    url, body = server.with_path(server.raw_path.rstrip("/") + path, encoded=True), bytearray()
    query, form = (fields, None) if method == "GET" else (None, fields)
    try:
        async with session.request(method, url, params=query, data=form, allow_redirects=False) as answer:
            async for chunk in answer.content.iter_any():
                body += chunk
                if len(body) > MAX_ANSWER_BYTES:
                    raise InputError(f"{server} sent more than {MAX_ANSWER_BYTES >> 20} MiB in one answer")
    except (aiohttp.ClientError, TimeoutError, UnicodeError) as error:
        raise InputError(f"no answer from {server}: {str(error) or 'it took too long'}") from None
    if answer.status != 200:
        raise InputError(f"{server} answers {answer.status}: {body[:200].decode(errors='replace')!r}")
    return bytes(body)
