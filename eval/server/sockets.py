"""A contest's protocol for standard input and output, on TCP: one connection is one seat in one game."""

import asyncio
import itertools
import math
import socket
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from aiohttp import web

from envs.core.hosting import Phase, ServerContext, SpectatedGame, forget_oldest
from eval.games.stored_scenario import stored_files
from eval.server.guards import RateLimit
from eval.server.socket_game import Client, SocketGame, started
from eval.viewer.players import Occupant


class SocketServer:
    """An `envs.core.hosting.Service` that gathers clients in a lobby, and plays each game on its own thread.

    A game starts when its lobby is full or has waited for `Terms.wait` seconds.
    """

    routes: Sequence[web.RouteDef] = ()
    next_tick = math.inf

    def __init__(self, context: ServerContext, listener: socket.socket) -> None:
        context.check_unset("maps")
        self._context, self._listener, self._files = context, listener, stored_files(context.scenario)
        self._seeds, self._limit = context.seeds(), RateLimit(context.terms.rate)
        self._games: dict[str, SocketGame] = {}
        self._numbers = itertools.count(1)
        self._lobby: SocketGame | None = None
        self._is_full = asyncio.Event()
        self._is_closing = threading.Event()
        listener.setblocking(False)

        # Compile before any client's clock runs. The bots may have another view than the clients.
        for players in [], [Occupant("")] * context.scenario.seats:
            with started(context, players, 0, self._files) as warm_up:
                warm_up.play(warm_up.decide())
        self.rehearsal = warm_up.state

    def session(self, request: web.Request) -> None:
        """Only spectators speak HTTP here."""

    def spectated_games(self) -> Mapping[str, SpectatedGame]:
        if self._lobby:
            self._lobby.drop_disconnected()
        return {name: game for name, game in self._games.items() if game.clients}

    async def run(self) -> None:
        """Accept clients and host their games until cancelled."""
        with ThreadPoolExecutor(self._context.terms.max_games) as threads:
            try:
                async with asyncio.TaskGroup() as games:
                    while True:
                        if opened := await self._accept():
                            games.create_task(self._host(opened, self._is_full, threads))
                        if self._lobby and len(self._lobby.clients) == self._context.scenario.seats:
                            self._is_full.set()
                            self._lobby = None
            finally:
                self._is_closing.set()
                for game in self._games.values():
                    for client in game.clients:
                        client.hang_up()  # wakes the game's thread

    async def _accept(self) -> SocketGame | None:
        """Seat the next client if there is room, and return the game if that opened one."""
        try:
            connection, (address, port, *_) = await asyncio.get_running_loop().sock_accept(self._listener)
        except ConnectionError:
            return None
        if self._lobby:
            self._lobby.drop_disconnected()
        opens = self._lobby is None
        if refusal := self._refusal(address, opens):
            with connection, suppress(OSError):
                connection.send(f"# {refusal}\n".encode())
            await asyncio.sleep(0)
            return None
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if self._lobby is None:
            self._lobby = self._games[str(next(self._numbers))] = SocketGame(self._context, self._files)
            self._is_full = asyncio.Event()
        self._lobby.clients.append(Client(connection, address, port))
        return self._lobby if opens else None

    def _refusal(self, address: str, opens_a_game: bool) -> str | None:
        if not self._limit.allows(address):
            return "Too many connections a second"
        playing = [game for game in self._games.values() if game.phase is not Phase.OVER]
        addresses = [client.address for game in playing for client in game.clients]
        return self._context.refusal(addresses, address, len(playing) + opens_a_game)

    async def _host(self, game: SocketGame, is_full: asyncio.Event, threads: ThreadPoolExecutor) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(is_full.wait(), self._context.terms.wait)
        self._lobby = None if self._lobby is game else self._lobby
        game.drop_disconnected()
        try:
            if game.clients:
                played = threads.submit(game.play, next(self._seeds), self._is_closing)
                self._context.say(await asyncio.wrap_future(played))
        except Exception as error:  # a bot that fails in one game must not end the others
            self._context.say(f"A game failed: {error!r}")
        if game.phase is Phase.WAITING:  # it never began
            self._games = {name: other for name, other in self._games.items() if other is not game}
        game.phase = Phase.OVER
        forget_oldest(self._games)
