"""A contest's protocol for standard input and output, on TCP: one connection is one seat in one game."""

import asyncio
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from functools import partial
from typing import NamedTuple

import numpy as np

from agents.external.agent import ContestBot
from agents.external.links import BotLink
from envs.core.agent import Agent
from envs.core.hosting import ServerContext
from envs.core.match.agent_batch import AgentBatch
from eval.games import faults
from eval.server.guards import RateLimit


class _Client(NamedTuple):
    connection: socket.socket
    address: str
    name: str


class SocketServer:
    """Gathers clients in a lobby, and plays each game on a thread of its own.

    A game starts when its lobby is full or has waited for `Terms.wait` seconds.
    """

    def __init__(self, context: ServerContext, listener: socket.socket) -> None:
        context.check_unset("maps")
        self._context, self._listener = context, listener
        self._seeds, self._limit = context.seeds(), RateLimit(context.terms.rate)
        self._games: list[list[_Client]] = []
        self._lobby: list[_Client] = []
        self._is_full = asyncio.Event()
        self._is_closing = threading.Event()
        listener.setblocking(False)

        with closing(self._batch([], 0)) as warm_up:  # compile before any client's clock runs
            warm_up.step_unchecked(warm_up.decide())

    async def run(self) -> None:
        """Accept clients and host their games until cancelled."""
        with ThreadPoolExecutor(self._context.terms.max_games) as threads:
            try:
                async with asyncio.TaskGroup() as games:
                    while True:
                        if await self._accept():
                            games.create_task(self._host(self._lobby, self._is_full, threads))
                        if len(self._lobby) == self._context.scenario.seats:
                            self._is_full.set()
                            self._lobby = []
            finally:
                self._is_closing.set()
                for clients in list(self._games):
                    for client in clients:
                        _hang_up(client)  # wakes the game's thread

    async def _accept(self) -> bool:
        """Seat the next client if there is room, and return whether that opened a game."""
        try:
            connection, (address, port, *_) = await asyncio.get_running_loop().sock_accept(self._listener)
        except ConnectionError:
            return False
        _drop_disconnected(self._lobby)
        opens = not any(clients is self._lobby for clients in self._games)
        if refusal := self._refusal(address, len(self._games) + opens):
            with connection, suppress(OSError):
                connection.send(f"# {refusal}\n".encode())
            await asyncio.sleep(0)
            return False
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._lobby.append(_Client(connection, address, f"{address}:{port}"))
        if opens:
            self._games.append(self._lobby)
            self._is_full = asyncio.Event()
        return opens

    def _refusal(self, address: str, games: int) -> str | None:
        if not self._limit.allows(address):
            return "Too many connections a second"
        addresses = [client.address for clients in self._games for client in clients]
        return self._context.refusal(addresses, address, games)

    async def _host(
        self, clients: list[_Client], is_full: asyncio.Event, threads: ThreadPoolExecutor
    ) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(is_full.wait(), self._context.terms.wait)
        self._lobby = [] if self._lobby is clients else self._lobby
        _drop_disconnected(clients)
        try:
            if clients:
                game = threads.submit(self._play_game, clients, next(self._seeds))
                self._context.say(await asyncio.wrap_future(game))
        except Exception as error:  # a bot that fails in one game must not end the others
            self._context.say(f"A game failed: {error!r}")
        self._games = [others for others in self._games if others is not clients]

    def _play_game(self, clients: list[_Client], seed: int) -> str:
        """Play one game to its end, and return a line about it."""
        scenario, terms = self._context.scenario, self._context.terms
        with ExitStack() as stack:
            remotes: list[Agent] = []
            for client in clients:
                stack.enter_context(client.connection).setblocking(True)
                stack.callback(_hang_up, client)
                link = partial(BotLink, client.connection.recv, client.connection.send)
                remotes.append(ContestBot(scenario, client.name, link, patience=terms.patience))
            batch = stack.enter_context(closing(self._batch(remotes, seed)))
            while not len(batch.finished):
                began = time.monotonic()
                batch.step_unchecked(batch.decide())
                if self._is_closing.wait(began + (terms.tick or 0) - time.monotonic()):
                    return ""
        names = [client.name for client in clients] + [self._context.bots.name] * scenario.seats
        scores = ", ".join(f"{names[seat]} {score:,}" for seat, score in enumerate(batch.finished.scores[0]))
        failures = "".join(f"; {one.agent} {one.cause} in turn {one.turn}" for one in faults.take(remotes))
        return f"Game over after turn {batch.finished.turns[0]:,}, seed {seed}: {scores}{failures}"

    def _batch(self, remotes: list[Agent], seed: int) -> AgentBatch:
        """Start a game with the clients in the first seats, and the server's bots in the others."""
        scenario, bots = self._context.scenario, self._context.bots
        seating = np.minimum(np.arange(scenario.seats), len(remotes))
        batch = AgentBatch(scenario, [*remotes, bots.load(bots.name, scenario)], [seating], threads=1)
        batch.reset([seed])
        return batch


def _hang_up(client: _Client) -> None:
    """End a connection even if a forked process holds a copy. Some games give no other sign of their end."""
    with suppress(OSError):
        client.connection.shutdown(socket.SHUT_RDWR)


def _drop_disconnected(clients: list[_Client]) -> None:
    """Free the seats of the clients that hung up while they waited."""
    for client in list(clients):
        with suppress(BlockingIOError):
            with suppress(ConnectionError):
                if client.connection.recv(1, socket.MSG_PEEK):
                    continue
            client.connection.close()
            clients.remove(client)
