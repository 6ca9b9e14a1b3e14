"""One game on a server: who plays its heroes, whose turn it is, and the moves so far."""

import asyncio
import secrets
import string
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import islice

from envs.core.hosting import Phase, ServerContext, SpectatedGame, new_secret
from envs.core.match.agent_runner import AgentRunner
from envs.vindinium import export, protocol
from envs.vindinium.boards import HEROES
from envs.vindinium.protocol import DIRECTIONS, Player
from envs.vindinium.referee import Referee
from envs.vindinium.replay import SUFFIX
from envs.vindinium.state import State

MOVE_SECONDS = 1.0

_TIME_OUT, _MOVE_BYTES = "time-out", 8


@dataclass(eq=False)
class RemotePlayer:
    """A client that has a seat in a game."""

    player: Player
    address: str
    token: str = field(default_factory=new_secret)


class HostedGame(SpectatedGame):
    """A game in which remote players have the first seats, and the server's bots have the others."""

    def __init__(self, context: ServerContext, referee: Referee, seed: int) -> None:
        self.id = "".join(secrets.choice(string.digits + string.ascii_lowercase) for _ in range(8))
        self.referee, self.seed, self._context = referee, seed, context
        self.config = referee.config
        self.is_training = bool(referee.state.games[0].training)
        self.remotes: list[RemotePlayer] = []
        self.asked: int | None = None
        """The remote player's hero whose move the game is waiting for."""
        self._opening = deepcopy(referee.state)
        self._moves: list[str] = []
        self._move: str | None = None
        self._changed = asyncio.Event()

    @property
    def players(self) -> list[Player]:
        players = [remote.player for remote in self.remotes]
        return players + [Player(self._context.bots.name)] * (HEROES - len(players))

    @property
    def names(self) -> list[str]:  # type: ignore[override]
        seated = len(self.remotes) if self.phase is Phase.WAITING else HEROES
        return [player.name for player in self.players[:seated]]

    @property
    def is_closed(self) -> bool:
        return self.phase is Phase.OVER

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
        self.phase = Phase.OVER
        self._notify()

    async def until(self, condition: Callable[[], bool], seconds: float | None = None) -> None:
        """Wait until the condition holds, the game is closed or the time is up."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not (self.is_closed or condition()):
                    await self._changed.wait()

    async def play_to_end(self) -> None:
        self.phase, referee, terms = Phase.RUNNING, self.referee, self._context.terms
        self.scores = [0] * HEROES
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
            self._moves.append(command or _TIME_OUT)
            self.turn, self.scores = referee.turn, referee.state.heroes["gold"][0].tolist()
            self.size += _MOVE_BYTES
            self._notify()
        self.replay_suffix = SUFFIX

    def states(self) -> Iterator[State | None]:
        referee = Referee(self.config, deepcopy(self._opening), self.is_training)
        yield referee.state
        for move in self._following(self._moves):
            if move is not None:
                referee.play(None if move == _TIME_OUT else move)
            yield None if move is None else referee.state

    def replay(self) -> Iterator[bytes]:
        for state in islice(self.states(), 1, None):
            assert state, "only a finished game has a replay"
            yield export.event(protocol.from_state(state, 0, self.id, self.players))

    async def history(self) -> AsyncIterator[protocol.GameMessage]:
        """Yield the position after each move, from the first to the last, as soon as the move is made."""
        for state in islice(self.states(), 1, None):
            if state:
                yield protocol.from_state(state, 0, self.id, self.players)
            else:
                await self._changed.wait()

    def _notify(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()

    def _new_bots(self) -> dict[int, AgentRunner]:
        scenario = self._context.scenario.with_config(self.config)
        empty = range(len(self.remotes), HEROES)
        return {hero: self._context.bots.runner(scenario, hero, self.seed) for hero in empty}

    async def _ask(self, hero: int) -> str | None:
        """Wait for the hero's command. `None` is a time-out."""
        self.asked, self._move = hero, None
        self._notify()
        await self.until(lambda: self.asked is None, MOVE_SECONDS * self._context.terms.patience)
        self.asked = None
        return self._move
