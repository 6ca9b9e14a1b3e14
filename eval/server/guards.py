"""The bounds that keep one client from stopping a server for the others."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Hashable

from aiohttp import web

from envs.core.hosting import STALL_SECONDS, Service

MAX_BODY_BYTES, MAX_LINE_BYTES, MAX_HEADERS = 2**16, 2**14, 64
MAX_CONNECTIONS, MAX_CONNECTIONS_PER_ADDRESS = 900, 600
BURST_SECONDS = 2

_MOST_PAYERS = 10_000


class RateLimit:
    """Each payer may make `rate` requests a second, and save up `BURST_SECONDS` of them."""

    def __init__(self, rate: int) -> None:
        self._cost = 1 / rate
        self._paid_until: dict[Hashable, float] = {}

    def allows(self, payer: Hashable) -> bool:
        now = time.monotonic()
        until = max(self._paid_until.get(payer, now), now) + self._cost
        if until > now + BURST_SECONDS:
            return False
        self._paid_until.pop(payer, None)
        self._paid_until[payer] = until
        if len(self._paid_until) > _MOST_PAYERS:
            del self._paid_until[next(iter(self._paid_until))]
        return True


class Guard:
    """Bounds an HTTP server's connections, requests and rates."""

    def __init__(self, service: Service, rate: int) -> None:
        self._service, self._limit = service, RateLimit(rate)
        self._addresses: dict[asyncio.Transport, str] = {}
        self._silent: dict[asyncio.BaseTransport | None, asyncio.TimerHandle] = {}

    def admits(self, transport: asyncio.Transport) -> bool:
        """Whether there is room for a new connection, which must then send a request in time."""
        self._addresses = {other: at for other, at in self._addresses.items() if not other.is_closing()}
        address = (transport.get_extra_info("peername") or [""])[0]
        addresses = list(self._addresses.values())
        if len(addresses) >= MAX_CONNECTIONS or addresses.count(address) >= MAX_CONNECTIONS_PER_ADDRESS:
            return False
        self._addresses[transport] = address
        self._silent[transport] = asyncio.get_running_loop().call_later(STALL_SECONDS, self._drop, transport)
        return True

    @web.middleware
    async def check(
        self, request: web.Request, handler: Callable[[web.Request], Awaitable[web.StreamResponse]]
    ) -> web.StreamResponse:
        if timer := self._silent.pop(request.transport, None):
            timer.cancel()
        # Players pay for themselves, so a flood from their address cannot make them miss a move.
        if not self._limit.allows(self._service.session(request) or request.remote):
            raise web.HTTPTooManyRequests(headers={"Retry-After": "1"})
        if (request.content_length or 0) > MAX_BODY_BYTES:
            raise web.HTTPRequestEntityTooLarge(MAX_BODY_BYTES, request.content_length or 0)
        if not request.host.isascii():
            raise web.HTTPBadRequest(text="The Host header is not ASCII")
        return await handler(request)

    def _drop(self, transport: asyncio.Transport) -> None:
        del self._silent[transport]
        transport.abort()


class Gate(asyncio.Protocol):
    """Hands a connection to aiohttp if the guard admits it."""

    def __init__(self, guard: Guard, server: Callable[[], asyncio.Protocol]) -> None:
        self._guard, self._server = guard, server

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        if self._guard.admits(transport):
            transport.set_protocol(handler := self._server())
            handler.connection_made(transport)
        else:
            transport.abort()
