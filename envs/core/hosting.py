"""A contest's HTTP protocol, as its server and its client are seen in any game."""

from __future__ import annotations

import asyncio
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, TypeAlias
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

_FORM, _MOST_FIELDS = "application/x-www-form-urlencoded", 100


@dataclass(frozen=True)
class AgentFactory:
    """An agent by name, for any number of seats and games at once."""

    name: str
    load: Callable[[str, Scenario], Agent]

    def runner(self, scenario: Scenario, player: int, seed: int = 0) -> AgentRunner:
        return AgentRunner(scenario, self.load(self.name, scenario), player, seed)


class Refusal(Exception):
    """Why a server cannot take one more player or game now."""


@dataclass(frozen=True)
class ServerContext:
    """What a game's server is given."""

    scenario: Scenario
    terms: Terms
    bots: AgentFactory
    """For the empty seats."""
    say: Callable[[str], None]
    """Reports an event to whoever runs the server."""

    def seeds(self) -> Iterator[int]:
        """One for each game. Drawn ones are training seeds, and tell nothing of the next."""
        if self.terms.seed is not None:
            yield from range(self.terms.seed, LAST_SEED + 1)
        while True:
            yield FIRST_TRAINING_SEED + secrets.randbelow(LAST_SEED + 1 - FIRST_TRAINING_SEED)

    def check_unset(self, *names: str) -> None:
        """Refuse the terms that would have no effect on this server."""
        for name in names:
            if getattr(self.terms, name) != getattr(Terms(), name):
                flag = f"--{name.replace('_', '-')}"
                raise InputError(f"{flag} has no effect on a server of {self.scenario.name}: leave it out")

    def check_room(self, addresses: Sequence[str], address: str, games: int) -> None:
        """Raise `Refusal` unless a player may join those from `addresses`, with so many games open then."""
        if len(addresses) >= (self.terms.max_players or MAX_PLAYERS):
            raise Refusal("Too many players")
        if addresses.count(address) >= (self.terms.max_per_address or MAX_PER_ADDRESS):
            raise Refusal("Too many players from one address")
        if games > self.terms.max_games:
            raise Refusal("Too many open games")


class SpectatedGame(NamedTuple):
    """A game for spectators."""

    title: str
    state: State
    scores: Sequence[tuple[str, int]]
    """The players' names and scores."""


class Service(Protocol):
    """A game's server. It is made from a `ServerContext`, and compiles before any request."""

    routes: Sequence[web.RouteDef]

    def session(self, request: web.Request) -> str | None:
        """The secret of the present player who sent this request, if there is one."""

    def spectated_games(self) -> Mapping[str, SpectatedGame]:
        """By the name of their pages."""

    async def run(self) -> None:
        """Play until cancelled."""


@dataclass(frozen=True)
class ClientContext:
    """What a game's client is given."""

    scenario: Scenario
    agent: AgentFactory
    name: str
    key: str
    arena: bool
    """Whether to wait for other players, where the server also has games for one."""
    ask: Callable[[str, str, Mapping[str, str]], Awaitable[bytes]]
    """From a method, a path on the server and fields to the answer's body. Failures raise `InputError`."""


Client: TypeAlias = Callable[[ClientContext], AsyncIterator[str]]
"""Plays game after game, and yields a line about each."""


def new_secret() -> str:
    return secrets.token_hex(16)


async def fields(request: web.Request) -> dict[str, str]:
    """The fields of a request's query and URL-encoded form.

    `request.post` lets the sender choose the codec, and some are slow enough to time other players out.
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
