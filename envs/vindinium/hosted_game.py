"""One game on a server: who plays its heroes, whose turn it is, and the moves so far."""

import asyncio
import secrets
import string
import time
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field

from envs.core.hosting import ServerContext, new_secret
from envs.core.match.agent_runner import AgentRunner
from envs.vindinium import protocol
from envs.vindinium.boards import HEROES
from envs.vindinium.protocol import DIRECTIONS, Player
from envs.vindinium.referee import Referee

MOVE_SECONDS = 1.0


@dataclass(eq=False)
class RemotePlayer:
    """A client that has a seat in a game."""

    player: Player
    address: str
    token: str = field(default_factory=new_secret)


class HostedGame:
    """A game in which remote players have the first seats, and the server's bots have the others."""

    def __init__(self, context: ServerContext, referee: Referee, seed: int) -> None:
        self.id = "".join(secrets.choice(string.digits + string.ascii_lowercase) for _ in range(8))
        self.referee, self.seed, self._context = referee, seed, context
        self.is_training = bool(referee.state.games[0].training)
        self.remotes: list[RemotePlayer] = []
        self.has_begun = self.is_closed = False
        self.asked: int | None = None
        """The remote player's hero whose move the game is waiting for."""
        self._opening = deepcopy(referee.state)
        self._moves: list[str | None] = []
        self._move: str | None = None
        self._changed = asyncio.Event()

    @property
    def players(self) -> list[Player]:
        players = [remote.player for remote in self.remotes]
        return players + [Player(self._context.bots.name)] * (HEROES - len(players))

    def message(self) -> protocol.GameMessage:
        return protocol.from_state(self.referee.state, 0, self.id, self.players)

    def seat(self, remote: RemotePlayer) -> None:
        self.remotes.append(remote)
        self._notify()

    def submit(self, command: str) -> None:
        """Take the move of the hero that is `asked`."""
        self.asked, self._move = None, DIRECTIONS[protocol.direction_of(command)]
        self._notify()

    def close(self) -> None:
        self.is_closed = True
        self._notify()

    async def until(self, condition: Callable[[], bool], seconds: float | None = None) -> None:
        """Wait until the condition holds, the game is closed or the time is up."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not (self.is_closed or condition()):
                    await self._changed.wait()

    async def play_to_end(self) -> None:
        self.has_begun, referee, terms = True, self.referee, self._context.terms
        bots = await asyncio.to_thread(self._new_bots)
        while not referee.finished:
            hero, began = referee.mover, time.monotonic()
            command: str | None
            if hero in bots:
                command = DIRECTIONS[(await asyncio.to_thread(bots[hero].decide, referee.state))[1][0]]
            else:
                command = "Stay" if referee.crashed[hero] else await self._ask(hero)
            # A remote player is asked no faster than its rate lets it answer.
            least = max(terms.tick or 0, 0 if hero in bots else 1 / terms.rate)
            await asyncio.sleep(began + least - time.monotonic())
            referee.play(command)
            self._moves.append(command)
            self._notify()

    async def history(self) -> AsyncIterator[protocol.GameMessage]:
        """Yield the position after each move, from the first to the last, as soon as the move is made."""
        referee, played = Referee(self.referee.config, deepcopy(self._opening), self.is_training), 0
        while played < len(self._moves) or not self.is_closed:
            if played < len(self._moves):
                referee.play(self._moves[played])
                played += 1
                yield protocol.from_state(referee.state, 0, self.id, self.players)
            else:
                await self._changed.wait()

    def _notify(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()

    def _new_bots(self) -> dict[int, AgentRunner]:
        scenario = self._context.scenario.with_config(self.referee.config)
        empty = range(len(self.remotes), HEROES)
        return {hero: self._context.bots.runner(scenario, hero, self.seed) for hero in empty}

    async def _ask(self, hero: int) -> str | None:
        """Wait for the hero's command. `None` is a time-out."""
        self.asked, self._move = hero, None
        self._notify()
        await self.until(lambda: self.asked is None, MOVE_SECONDS * self._context.terms.patience)
        self.asked = None
        return self._move
