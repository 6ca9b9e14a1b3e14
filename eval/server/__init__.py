"""Host a scenario by its contest's protocol: over HTTP if the contest used that, and otherwise on TCP.

Begin with `serving`. A game's HTTP routes are in its own folder under `envs`. Here, `guards` limits the
clients, `sockets` serves the games that use standard input and output, and `spectators` adds pages that show
the games in the viewer.
"""

import asyncio
import logging
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from pkgutil import resolve_name

from aiohttp import web
from aiohttp.http import HttpProcessingError

import agents
from envs.core.errors import InputError
from envs.core.hosting import STALL_SECONDS, AgentFactory, ServerContext, Service
from envs.core.scenario import Scenario
from envs.core.settings import validated
from envs.core.terms import Terms
from eval.games import agent_specs
from eval.server import guards
from eval.server.sockets import SocketServer
from eval.server.spectators import SpectatorPages

LOOPBACK = "127.0.0.1"

_BACKLOG, _IDLE_SECONDS = 1024, 6 * STALL_SECONDS

# A request that cannot be parsed gets its 400. Only the server's own errors deserve a traceback.
_LOG = logging.getLogger(__name__)
_LOG.addFilter(
    lambda record: (
        not isinstance(record.exc_info and record.exc_info[1], HttpProcessingError | web.RequestPayloadError)
    )
)


class ServerUrl(str):
    """The URL at which players join a server."""

    pages: str
    """The URL of its pages for spectators. On an HTTP server it is the same."""


@asynccontextmanager
async def serving(
    scenario: Scenario,
    terms: Terms | None = None,
    *,
    bots: str = "rule",
    host: str = LOOPBACK,
    port: int = 0,
    say: Callable[[str], None] = print,
) -> AsyncIterator[ServerUrl]:
    """Serve games for as long as an `async with` block runs.

    Args:
        scenario: The scenario to host.
        terms: The server's seeds, time limits and caps. By default those of `Terms()`.
        bots: The name of the agent that takes empty seats.
        host: The address to listen on. Any but loopback lets other machines in.
        port: The port to listen on. 0 takes any free one.
        say: Called with a line about each event, such as a game's end.

    Yields:
        The server's URL, such as `http://127.0.0.1:8080`. Its attribute `pages` is that of the pages.
    """
    game = scenario.game
    if not (game.server or game.wire):
        raise InputError(f"{scenario.name} has no protocol to serve")
    if not game.server:
        scenario = agent_specs.with_bot_settings(scenario, ["exec:"])  # its clients are contest bots
    context = ServerContext(scenario, validated(terms or Terms()), AgentFactory(bots, agents.load), say)
    async with AsyncExitStack() as stack:
        listener = stack.enter_context(_listen(host, port))
        service: Service
        if game.server:
            context.check_unset("pages_port")
            service, pages_listener = resolve_name(game.server)(context), listener
        else:
            pages_listener = stack.enter_context(_listen(host, context.terms.pages_port))
            service = SocketServer(context, listener)
        await stack.enter_async_context(_http(context, service, pages_listener))
        url = ServerUrl(_url("http" if game.server else "tcp", listener))
        url.pages = _url("http", pages_listener)
        # If the games fail, the block is cancelled and their error is raised in its place.
        owner, games = asyncio.current_task(), asyncio.create_task(service.run())
        games.add_done_callback(lambda _: games.cancelled() or (owner and owner.cancel()))
        try:
            yield url
        finally:
            games.cancel()
            await asyncio.wait([games])
            if not games.cancelled():
                games.result()


def _listen(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        return socket.create_server(address, family=family, backlog=_BACKLOG)
    except (OSError, UnicodeError) as error:
        raise InputError(f"cannot listen on {host!r}, port {port}: {error}") from None


def _url(scheme: str, listener: socket.socket) -> str:
    address, port = listener.getsockname()[:2]
    return f"{scheme}://[{address}]:{port}" if ":" in address else f"{scheme}://{address}:{port}"


@asynccontextmanager
async def _http(context: ServerContext, service: Service, listener: socket.socket) -> AsyncIterator[None]:
    """Answer HTTP requests with the game's own service and the spectators' pages, behind the guard."""
    guard = guards.Guard(service, context.terms.rate)
    application = web.Application(middlewares=[guard.check], client_max_size=guards.MAX_BODY_BYTES)
    application.add_routes([*service.routes, *SpectatorPages(context, service).routes])
    runner = web.AppRunner(
        application,
        handler_cancellation=True,
        shutdown_timeout=0.1,
        logger=_LOG,
        access_log=None,
        auto_decompress=False,
        keepalive_timeout=_IDLE_SECONDS,
        max_line_size=guards.MAX_LINE_BYTES,
        max_headers=guards.MAX_HEADERS,
    )
    await runner.setup()
    handlers = runner.server
    assert handlers
    loop = asyncio.get_running_loop()
    server = await loop.create_server(
        lambda: guards.GuardedProtocol(guard, handlers), sock=listener, backlog=_BACKLOG
    )
    try:
        yield
    finally:
        server.close()
        await runner.cleanup()
