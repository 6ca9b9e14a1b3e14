"""Host a scenario by its contest's protocol: over HTTP if it had one, and otherwise on plain TCP."""

import asyncio
import logging
import socket
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager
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
from eval.server.spectators import Gallery

LOOPBACK = "127.0.0.1"

_BACKLOG, _IDLE_SECONDS = 1024, 6 * STALL_SECONDS
_Play = Callable[[], Coroutine[None, None, None]]

# A request that cannot be parsed gets its 400. Only the server's own errors deserve a traceback.
_LOG = logging.getLogger(__name__)
_LOG.addFilter(
    lambda record: (
        not isinstance(record.exc_info and record.exc_info[1], HttpProcessingError | web.RequestPayloadError)
    )
)


@asynccontextmanager
async def serving(
    scenario: Scenario,
    terms: Terms | None = None,
    *,
    bots: str = "rule",
    host: str = LOOPBACK,
    port: int = 0,
    say: Callable[[str], None] = print,
) -> AsyncIterator[str]:
    """Serve while the block runs, and give it the server's URL. Port 0 is any free one."""
    game = scenario.game
    if not (game.server or game.wire):
        raise InputError(f"{scenario.name} has no protocol to serve")
    if not game.server:
        scenario = agent_specs.with_bot_settings(scenario, ["exec:"])  # callers are contest bots
    house = ServerContext(scenario, validated(terms or Terms()), AgentFactory(bots, agents.load), say)
    with _bound(host, port) as listener:
        address, port = listener.getsockname()[:2]
        place = f"[{address}]:{port}" if ":" in address else f"{address}:{port}"
        async with (_http if game.server else _tcp)(house, listener) as (scheme, play):
            # If the games fail, the block is cancelled and their error is raised in its place.
            owner, games = asyncio.current_task(), asyncio.create_task(play())
            games.add_done_callback(lambda _: games.cancelled() or (owner and owner.cancel()))
            try:
                yield f"{scheme}://{place}"
            finally:
                games.cancel()
                await asyncio.wait([games])
                if not games.cancelled():
                    games.result()


def _bound(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        return socket.create_server(address, family=family, backlog=_BACKLOG)
    except (OSError, UnicodeError) as error:
        raise InputError(f"cannot listen on {host!r}, port {port}: {error}") from None


@asynccontextmanager
async def _http(house: ServerContext, listener: socket.socket) -> AsyncIterator[tuple[str, _Play]]:
    service: Service = resolve_name(house.scenario.game.server or "")(house)
    guard = guards.Guard(service, house.terms.rate)
    application = web.Application(middlewares=[guard.check], client_max_size=guards.MAX_BODY_BYTES)
    application.add_routes([*service.routes, *Gallery(house.scenario, service).routes])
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
    server = await loop.create_server(lambda: guards.Gate(guard, handlers), sock=listener, backlog=_BACKLOG)
    try:
        yield "http", service.run
    finally:
        server.close()
        await runner.cleanup()


@asynccontextmanager
async def _tcp(house: ServerContext, listener: socket.socket) -> AsyncIterator[tuple[str, _Play]]:
    yield "tcp", SocketServer(house, listener).run
