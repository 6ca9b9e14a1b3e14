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
from agents.external.links import Link
from envs.core.agent import Agent
from envs.core.hosting import Refusal, ServerContext
from envs.core.match.agent_batch import AgentBatch
from eval.games import faults
from eval.server.guards import RateLimit


class _Caller(NamedTuple):
    connection: socket.socket
    address: str
    name: str


class SocketServer:
    def __init__(self, house: ServerContext, listener: socket.socket) -> None:
        house.check_unset("maps")
        self._house, self._listener = house, listener
        self._seeds, self._limit = house.seeds(), RateLimit(house.terms.rate)
        self._games: list[list[_Caller]] = []
        self._lobby: list[_Caller] = []
        self._is_full = asyncio.Event()
        self._is_closing = threading.Event()
        listener.setblocking(False)

        with closing(self._batch([], 0)) as rehearsal:
            rehearsal.step_unchecked(rehearsal.decide())

    async def run(self) -> None:
        with ThreadPoolExecutor(self._house.terms.max_games) as threads:
            try:
                async with asyncio.TaskGroup() as games:
                    while True:
                        if await self._accept():
                            games.create_task(self._host(self._lobby, self._is_full, threads))
                        if len(self._lobby) == self._house.scenario.seats:
                            self._is_full.set()
                            self._lobby = []
            finally:
                self._is_closing.set()
                for callers in list(self._games):
                    for caller in callers:
                        _hang_up(caller)  # wakes the game's thread

    async def _accept(self) -> bool:
        """Seat the next caller if there is room, and return whether that opened a game."""
        try:
            connection, (address, port, *_) = await asyncio.get_running_loop().sock_accept(self._listener)
        except ConnectionError:
            return False
        _drop_the_gone(self._lobby)
        opens = not any(callers is self._lobby for callers in self._games)
        try:
            if not self._limit.allows(address):
                raise Refusal("Too many connections a second")
            addresses = [caller.address for callers in self._games for caller in callers]
            self._house.check_room(addresses, address, len(self._games) + opens)
        except Refusal as refusal:
            with connection, suppress(OSError):
                connection.send(f"# {refusal}\n".encode())
            await asyncio.sleep(0)
            return False
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._lobby.append(_Caller(connection, address, f"{address}:{port}"))
        if opens:
            self._games.append(self._lobby)
            self._is_full = asyncio.Event()
        return opens

    async def _host(
        self, callers: list[_Caller], is_full: asyncio.Event, threads: ThreadPoolExecutor
    ) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(is_full.wait(), self._house.terms.wait)
        self._lobby = [] if self._lobby is callers else self._lobby
        _drop_the_gone(callers)
        try:
            if callers:
                play = partial(self._play, callers, next(self._seeds))
                self._house.say(await asyncio.get_running_loop().run_in_executor(threads, play))
        except Exception as error:  # a bot that fails in one game must not end the others
            self._house.say(f"A game failed: {error!r}")
        self._games = [others for others in self._games if others is not callers]

    def _play(self, callers: list[_Caller], seed: int) -> str:
        """Play one game to its end, and return a line about it."""
        terms = self._house.terms
        with ExitStack() as stack:
            guests: list[Agent] = []
            for caller in callers:
                stack.enter_context(caller.connection).setblocking(True)
                stack.callback(_hang_up, caller)
                link = partial(Link, caller.connection.recv, caller.connection.send)
                guests.append(ContestBot(self._house.scenario, caller.name, link, patience=terms.patience))
            batch = stack.enter_context(closing(self._batch(guests, seed)))
            while not len(batch.finished):
                began = time.monotonic()
                batch.step_unchecked(batch.decide())
                if self._is_closing.wait(began + (terms.tick or 0) - time.monotonic()):
                    return ""
        names = [caller.name for caller in callers] + [self._house.bots.name] * self._house.scenario.seats
        scores = ", ".join(
            f"{name} {score:,}" for name, score in zip(names, batch.finished.scores[0], strict=False)
        )
        failures = "".join(f"; {one.agent} {one.cause} in turn {one.turn}" for one in faults.take(guests))
        return f"Game over after turn {batch.finished.turns[0]:,}, seed {seed}: {scores}{failures}"

    def _batch(self, guests: list[Agent], seed: int) -> AgentBatch:
        """Callers have the first seats, and bots the others."""
        scenario, bots = self._house.scenario, self._house.bots
        seating = np.minimum(np.arange(scenario.seats), len(guests))
        batch = AgentBatch(scenario, [*guests, bots.load(bots.name, scenario)], [seating], threads=1)
        batch.reset([seed])
        return batch


def _hang_up(caller: _Caller) -> None:
    """Closing is not enough where a forked process holds a copy, and some games end with no other sign."""
    with suppress(OSError):
        caller.connection.shutdown(socket.SHUT_RDWR)


def _drop_the_gone(callers: list[_Caller]) -> None:
    """Free the seats of those who hung up while they waited."""
    for caller in list(callers):
        with suppress(BlockingIOError):
            with suppress(ConnectionError):
                if caller.connection.recv(1, socket.MSG_PEEK):
                    continue
            caller.connection.close()
            callers.remove(caller)
