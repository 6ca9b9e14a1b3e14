"""One game of a `SocketServer`: its clients, how it is played, and what spectators see of it."""

import socket
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import NamedTuple

from agents.external.agent import ContestBot
from agents.external.links import BotLink
from envs.core.game import State
from envs.core.hosting import Phase, ServerContext, SpectatedGame
from eval.games import faults
from eval.viewer.playback import Playback
from eval.viewer.players import Occupant
from eval.viewer.replay import SUFFIX, Moves

_STEP_BYTES = 400  # what Python takes to hold a step's arrays, beside their content


class Client(NamedTuple):
    """A connection that has a seat."""

    connection: socket.socket
    address: str
    port: int

    @property
    def name(self) -> str:
        """What the server's own messages call it."""
        return f"{self.address}:{self.port}"

    @property
    def public_name(self) -> str:
        """What spectators know it by. They are not told its address."""
        return f"client {self.port}"

    def hang_up(self) -> None:
        """End it even if a forked process holds a copy. Some games give no other sign of their end."""
        with suppress(OSError):
            self.connection.shutdown(socket.SHUT_RDWR)


class SocketGame(SpectatedGame):
    """A game in which clients have the first seats, and the server's bots have the others.

    `files` has the text of the scenario's files, such as a map, as they were when the server started.
    """

    replay_has_seed = True

    def __init__(self, context: ServerContext, files: dict[str, str]) -> None:
        self.config = context.scenario.config
        self.clients: list[Client] = []
        self._context, self._files, self._seed, self._replay = context, files, 0, b""
        self._moves: list[Moves] = []

    @property
    def names(self) -> list[str]:  # type: ignore[override]
        return self._with_bots([client.public_name for client in self.clients])

    def drop_disconnected(self) -> None:
        """Free the seats of the clients that hung up while they waited."""
        for client in list(self.clients):
            with suppress(BlockingIOError):
                with suppress(ConnectionError):
                    if client.connection.recv(1, socket.MSG_PEEK):
                        continue
                client.connection.close()
                self.clients.remove(client)

    def play(self, seed: int, is_closing: threading.Event) -> str:
        """Play the game to its end, on a thread of its own, and return a line about it."""
        scenario, terms = self._context.scenario, self._context.terms
        with ExitStack() as stack:
            remotes = []
            for client in self.clients:
                stack.enter_context(client.connection).setblocking(True)
                stack.callback(client.hang_up)
                link = partial(BotLink, client.connection.recv, client.connection.send)
                bot = ContestBot(scenario, client.name, link, patience=terms.patience)
                bot.tells_seed = False
                remotes.append(Occupant(client.public_name, bot))
            playback = stack.enter_context(started(self._context, remotes, seed, self._files))
            self._seed, self.scores, self.phase = seed, playback.scores, Phase.RUNNING
            while not playback.is_over:
                began = time.monotonic()
                self._moves.append(moves := playback.play(playback.decide()))
                self.turn, self.scores = playback.turn, playback.scores
                self.size += _STEP_BYTES + moves.numbers.nbytes + moves.controls.nbytes
                if is_closing.wait(began + (terms.tick or 0) - time.monotonic()):
                    return ""
        self._replay, self.replay_suffix = playback.replay().encoded(), SUFFIX
        self.size += len(self._replay)
        names = self._with_bots([client.name for client in self.clients])
        scores = ", ".join(f"{name} {score:,}" for name, score in zip(names, self.scores, strict=True))
        failures = faults.take(remote.agent for remote in remotes if remote.agent)
        causes = "".join(f"; {one.agent} {one.cause} in turn {one.turn}" for one in failures)
        return f"Game over after turn {self.turn:,}, seed {seed}: {scores}{causes}"

    def states(self) -> Iterator[State | None]:
        again = Playback(
            self._context.scenario, list(map(Occupant, self.names)), self._seed, files=self._files
        )
        yield again.state
        for moves in self._following(self._moves):
            if moves is not None:
                again.step(moves)
            yield None if moves is None else again.state

    def replay(self) -> Iterator[bytes]:
        yield self._replay

    def _with_bots(self, names: list[str]) -> list[str]:
        empty = 0 if self.phase is Phase.WAITING else self._context.scenario.seats - len(names)
        return names + [self._context.bots.name] * empty


@contextmanager
def started(
    context: ServerContext, players: Sequence[Occupant], seed: int, files: dict[str, str]
) -> Iterator[Playback]:
    """Start a game with these players in the first seats, and the server's bots in the others."""
    scenario, name = context.scenario, context.bots.name
    bots = Occupant(name, context.bots.load(name, scenario), name)
    playback = Playback(scenario, [*players, *[bots] * (scenario.seats - len(players))], seed, files=files)
    try:
        yield playback
    finally:
        for batch in playback.batches:
            batch.close()
