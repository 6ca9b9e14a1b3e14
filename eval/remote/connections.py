"""The connections to a server, by TCP or HTTP, with limits on time and size."""

import socket
from collections.abc import Callable, Mapping
from contextlib import aclosing
from functools import partial
from pkgutil import resolve_name

import aiohttp
from yarl import URL

from envs.core.errors import InputError
from envs.core.hosting import ClientContext
from envs.core.scenario import Scenario

MAX_ANSWER_BYTES = 2**23
CONNECT_SECONDS, ANSWER_SECONDS = 10, 24 * 3600  # an arena answers when it has found other players


def server_url(server: str, scenario: Scenario) -> URL:
    """Parse a server's URL, and check that its scheme is the one that this game is played by."""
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


def connect(url: URL) -> socket.socket:
    """Open a TCP connection that sends each answer at once."""
    try:
        connection = socket.create_connection((url.host, url.port or 0), CONNECT_SECONDS)
    except (OSError, UnicodeError) as error:
        raise InputError(f"cannot reach {url}: {error}") from None
    connection.settimeout(None)
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return connection


async def play_over_http(
    client: str, context: Callable[..., ClientContext], url: URL, games: int, say: Callable[[str], None]
) -> None:
    """Run the game's HTTP client, whose `module:attribute` is `client`, for so many games."""
    timeout = aiohttp.ClientTimeout(total=ANSWER_SECONDS, connect=CONNECT_SECONDS)
    async with (
        aiohttp.ClientSession(timeout=timeout) as session,
        aclosing(resolve_name(client)(context(partial(_request, session, url)))) as results,
    ):
        async for line in results:
            say(line)
            if not (games := games - 1):
                return
    raise InputError(f"the player is out, with {games:,} of its games left to play")


async def _request(
    session: aiohttp.ClientSession, server: URL, method: str, path: str, fields: Mapping[str, str]
) -> bytes:
    """Make one request, and return the answer's body."""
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
