"""The limits that keep one client from stopping a server for the others."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Hashable

from aiohttp import web

from envs.core.hosting import STALL_SECONDS, Service

MAX_BODY_BYTES, MAX_LINE_BYTES, MAX_HEADERS = 2**16, 2**14, 64
MAX_CONNECTIONS, MAX_CONNECTIONS_PER_ADDRESS = 900, 600
BURST_SECONDS = 2

_MAX_CLIENTS = 10_000


class RateLimit:
    """Allows each client `rate` requests a second, and bursts of `BURST_SECONDS` times as many."""

    def __init__(self, rate: int) -> None:
        self._interval = 1 / rate
        self._busy_until: dict[Hashable, float] = {}

    def allows(self, client: Hashable) -> bool:
        """Return whether this client may make a request now, and if so count it."""
        now = time.monotonic()
        until = max(self._busy_until.get(client, now), now) + self._interval
        if until > now + BURST_SECONDS:
            return False
        self._busy_until.pop(client, None)
        self._busy_until[client] = until
        if len(self._busy_until) > _MAX_CLIENTS:
            del self._busy_until[next(iter(self._busy_until))]
        return True


class Guard:
    """Limits an HTTP server's connections, the size of its requests, and their rate."""

    def __init__(self, service: Service, rate: int) -> None:
        self._service, self._limit = service, RateLimit(rate)
        self._addresses: dict[asyncio.Transport, str] = {}
        self._timers: dict[asyncio.BaseTransport | None, asyncio.TimerHandle] = {}
        """Each closes a connection that has not sent its first request."""

    def admits(self, transport: asyncio.Transport) -> bool:
        """Return whether there is room for a new connection, which must then send a request in time."""
        self._addresses = {other: at for other, at in self._addresses.items() if not other.is_closing()}
        address = (transport.get_extra_info("peername") or [""])[0]
        addresses = list(self._addresses.values())
        if len(addresses) >= MAX_CONNECTIONS or addresses.count(address) >= MAX_CONNECTIONS_PER_ADDRESS:
            return False
        self._addresses[transport] = address
        self._timers[transport] = asyncio.get_running_loop().call_later(STALL_SECONDS, self._drop, transport)
        return True

    @web.middleware
    async def check(
        self, request: web.Request, handler: Callable[[web.Request], Awaitable[web.StreamResponse]]
    ) -> web.StreamResponse:
        """Refuse a request that comes too soon or is too large, and pass on any other."""
        if timer := self._timers.pop(request.transport, None):
            timer.cancel()
        # A player has a limit of its own, so that a flood from its address cannot make it miss a move.
        if not self._limit.allows(self._service.session(request) or request.remote):
            raise web.HTTPTooManyRequests(headers={"Retry-After": "1"})
        if (request.content_length or 0) > MAX_BODY_BYTES:
            raise web.HTTPRequestEntityTooLarge(MAX_BODY_BYTES, request.content_length or 0)
        if not request.host.isascii():
            raise web.HTTPBadRequest(text="The Host header is not ASCII")
        return await handler(request)

    def _drop(self, transport: asyncio.Transport) -> None:
        del self._timers[transport]
        transport.abort()


class GuardedProtocol(asyncio.Protocol):
    """Hands a connection to aiohttp if the guard admits it."""

    def __init__(self, guard: Guard, server: Callable[[], asyncio.Protocol]) -> None:
        self._guard, self._server = guard, server

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        if self._guard.admits(transport):
            transport.set_protocol(handler := self._server())
            handler.connection_made(transport)
        else:
            transport.abort()
