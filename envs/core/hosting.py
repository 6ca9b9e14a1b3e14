"""What the HTTP servers and clients of all contests have in common. A game has a `Service` and a `Client`."""

from __future__ import annotations

import asyncio
import secrets
from abc import ABC, abstractmethod
from collections.abc import AsyncIterable, AsyncIterator, Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from typing import Any, Protocol, TypeAlias, TypeVar
from urllib.parse import parse_qsl

from aiohttp import web
from aiohttp.http import HttpProcessingError

from envs.core.agent import Agent
from envs.core.errors import InputError
from envs.core.game import State
from envs.core.match.agent_runner import AgentRunner
from envs.core.scenario import Scenario
from envs.core.seeds import FIRST_TRAINING_SEED, LAST_SEED
from envs.core.terms import MAX_PER_ADDRESS, MAX_PLAYERS, Terms

STALL_SECONDS = 10
"""How long a client may take to send a request, or to take a part of an answer."""

MAX_KEPT_GAMES, MAX_KEPT_BYTES = 200, 128 * 2**20
"""How much of its finished games a server keeps."""

_Step = TypeVar("_Step")
_Game = TypeVar("_Game", bound="SpectatedGame")

_FORM, _MOST_FIELDS = "application/x-www-form-urlencoded", 100


@dataclass(frozen=True)
class AgentFactory:
    """Makes instances of one agent, for any number of seats and games at once."""

    name: str
    load: Callable[[str, Scenario], Agent]

    def runner(self, scenario: Scenario, player: int, seed: int = 0) -> AgentRunner:
        """Return a new instance of the agent, in the seat `player` of the game with this seed."""
        return AgentRunner(scenario, self.load(self.name, scenario), player, seed)


@dataclass(frozen=True)
class ServerContext:
    """What a game's server is given when it starts."""

    scenario: Scenario
    terms: Terms
    bots: AgentFactory
    """Makes the bots that take the empty seats."""
    say: Callable[[str], None]
    """Reports an event to whoever runs the server."""

    def seeds(self) -> Iterator[int]:
        """Yield a seed for each game. Random ones are training seeds, and none reveals the next."""
        if self.terms.seed is not None:
            yield from range(self.terms.seed, LAST_SEED + 1)
        while True:
            yield FIRST_TRAINING_SEED + secrets.randbelow(LAST_SEED + 1 - FIRST_TRAINING_SEED)

    def check_unset(self, *names: str) -> None:
        """Refuse any of the named `Terms` that was changed, because it would have no effect here."""
        for name in names:
            if getattr(self.terms, name) != getattr(Terms(), name):
                flag = f"--{name.replace('_', '-')}"
                raise InputError(f"{flag} has no effect on a server of {self.scenario.name}: leave it out")

    def refusal(self, addresses: Sequence[str], address: str, games: int) -> str | None:
        """Return why another player may not join, or `None` if there is room.

        Args:
            addresses: The address of each present player.
            address: The address of the new player.
            games: How many games would be open afterwards.
        """
        if len(addresses) >= (self.terms.max_players or MAX_PLAYERS):
            return "Too many players"
        if addresses.count(address) >= (self.terms.max_per_address or MAX_PER_ADDRESS):
            return "Too many players from one address"
        return "Too many open games" if games > self.terms.max_games else None


class Phase(Enum):
    """How far a server's game has come."""

    WAITING = "waiting for players"
    RUNNING = "running"
    OVER = "over"


class SpectatedGame(ABC):
    """A server's game, as its pages need it. They hide what is under fog for as long as the game runs."""

    phase = Phase.WAITING
    config: Any
    """The config of its states, which may differ from the scenario's."""
    names: Sequence[str]
    """The players by seat, or while the game waits, those who have come."""
    scores: Sequence[int] = ()
    """Their latest scores, once the game has begun."""
    turn = 0
    """The latest turn."""
    size = 0
    """About how many bytes it takes to keep the game."""
    sequel: str | None = None
    """For a part of an endless game, the name of the page that shows the latest part."""
    replay_suffix = ""
    """The end of the name of its replay file. It is empty while there is no replay."""
    replay_has_seed = False

    @abstractmethod
    def states(self) -> Iterator[State | None]:
        """Yield the first state and that after each step, or `None` while the next step has not been played.

        Each state may overwrite the one before. Each must be quick to make, since the games wait meanwhile.
        """

    @abstractmethod
    def replay(self) -> Iterator[bytes]:
        """Yield the parts of a file that `eval.watch` opens. Each must be quick to make too."""

    def _following(self, steps: Sequence[_Step]) -> Iterator[_Step | None]:
        """Yield the items of a list that grows until the game is over, or `None` while it has no more."""
        done = 0
        while self.phase is not Phase.OVER or done < len(steps):
            is_there = done < len(steps)
            yield steps[done] if is_there else None
            done += is_there


def forget_oldest(games: dict[str, _Game]) -> None:
    """Delete the earliest of the finished games, until the rest are within the limits. The latest stays."""
    finished, size = [name for name, game in games.items() if game.phase is Phase.OVER], 0
    for later, name in enumerate(reversed(finished)):
        size += games[name].size
        if later >= MAX_KEPT_GAMES or (later and size > MAX_KEPT_BYTES):
            del games[name]


class Service(Protocol):
    """A game's server. It is made from a `ServerContext`, and compiles its kernels before any request."""

    routes: Sequence[web.RouteDef]
    rehearsal: State
    """The state of any game that has begun. Its scene tells the pages whether there is fog."""
    next_tick: float
    """When a game that the clock drives is due next, by `time.monotonic`. It is infinite without one."""

    def session(self, request: web.Request) -> str | None:
        """Return the secret of the present player who sent this request, if there is one."""

    def spectated_games(self) -> Mapping[str, SpectatedGame]:
        """Return the games that have players, from the earliest on, by the names of their pages."""

    async def run(self) -> None:
        """Play games until the task is cancelled."""


@dataclass(frozen=True)
class ClientContext:
    """What a game's client is given when it starts."""

    scenario: Scenario
    agent: AgentFactory
    name: str
    key: str
    arena: bool
    """Whether to wait for other players, on a server that also has games for one player."""
    ask: Callable[[str, str, Mapping[str, str]], Awaitable[bytes]]
    """Takes a method, a path and form fields, and returns the answer's body or raises `InputError`."""


Client: TypeAlias = Callable[[ClientContext], AsyncIterator[str]]
"""A game's client. It plays game after game, and yields a line of text about each."""


def new_secret() -> str:
    return secrets.token_hex(16)


async def stream(
    request: web.Request, headers: Mapping[str, str], parts: AsyncIterable[bytes]
) -> web.StreamResponse:
    """Send an answer part by part, and hang up on a client that stops reading."""
    answer = web.StreamResponse(headers=headers)
    with suppress(TimeoutError, ConnectionError):
        await answer.prepare(request)
        async for part in parts:
            async with asyncio.timeout(STALL_SECONDS):
                await answer.write(part)
            await asyncio.sleep(0)  # a long answer must not hold up the games
        return answer
    if request.transport:
        request.transport.abort()
    return answer


async def fields(request: web.Request) -> dict[str, str]:
    """Return the fields of a request's query and of its URL-encoded form.

    This avoids `request.post`, which lets the sender choose the codec. Some codecs are slow enough to make
    other players miss their time limits.
    """
    if request.content_type == "multipart/form-data":
        raise web.HTTPUnsupportedMediaType(text=f"Send the form as {_FORM}")
    try:
        async with asyncio.timeout(STALL_SECONDS):
            body = await request.read() if request.content_type == _FORM else b""
        form = parse_qsl(body.rstrip().decode(), keep_blank_values=True, max_num_fields=_MOST_FIELDS)
    except TimeoutError:
        raise web.HTTPRequestTimeout from None
    except (ValueError, HttpProcessingError, web.RequestPayloadError):
        raise web.HTTPBadRequest(text="Cannot read the form") from None
    return {**request.query, **dict(form)}
