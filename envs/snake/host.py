"""The server's end of the protocol: the original's `/game/` API.

It runs one endless game, which ticks by the clock and waits for no client.
"""

import asyncio
import secrets
import time
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass

import msgspec
from aiohttp import web

from envs.core.errors import InputError
from envs.core.hosting import ServerContext, SpectatedGame, new_secret
from envs.core.kernel import Array
from envs.core.match.agent_runner import AgentRunner
from envs.snake import protocol
from envs.snake.hosted_game import LATEST, Parts
from envs.snake.protocol import COMMANDS, Data, Reply
from envs.snake.referee import Referee
from envs.snake.state import State

# The original admits this many, though it then refuses every request until one of them has timed out.
MAX_PLAYERS, MAX_PER_ADDRESS = 21, 6

_NOBODY = "(empty)"


@dataclass
class _Player:
    seat: int
    session: str
    address: str
    heard: float
    served: float = float("-inf")


class Server:
    """An `envs.core.hosting.Service`. Bots fill the seats while fewer than `players` clients have joined."""

    def __init__(self, context: ServerContext) -> None:
        context.check_unset("maps", "wait", "max_games")
        self._context, self._least = context, context.scenario.seats
        config = context.scenario.config
        if "snakes" in context.scenario.given and config.snakes != 1:
            raise InputError("a player joins a server with one snake: leave out the setting snakes")
        room = (config.width - 2) * (config.height - 2) - config.walls - config.balance
        self._most = context.terms.max_players or min(MAX_PLAYERS, room)
        self._scenario = context.scenario.replace(players=max(self._least, self._most), snakes=1)
        self._seeds = context.seeds()
        self._referee = Referee(self._scenario.config, next(self._seeds))
        self._players: dict[str, _Player] = {}
        self._bots: dict[int, AgentRunner] = {}
        self._parts, self.next_tick = Parts(), time.monotonic()
        # The parts of the replies are cached until the game changes.
        self._area: msgspec.Raw | None = None
        self._lists: dict[int, list[protocol.Snake]] = {}
        self.routes = [web.route("*", protocol.PATH, self._answer), web.get(f"/{LATEST}", self._latest)]

        rehearsal = Referee(self._scenario.config)
        rehearsal.join(0)
        _decide({0: context.bots.runner(self._scenario, 0)}, rehearsal.state)
        self.rehearsal = rehearsal.state

    def session(self, request: web.Request) -> str | None:
        player, given = self._players.get(request.query.get("user", "")), request.query.get("session", "")
        is_own = player and given.isascii() and secrets.compare_digest(given, player.session)
        return given if is_own else None

    def spectated_games(self) -> Mapping[str, SpectatedGame]:
        return self._parts.by_name

    async def run(self) -> None:
        period, due = self._context.terms.tick or protocol.TICK_SECONDS, time.monotonic()
        while True:
            self.next_tick = due + period
            self._drop_the_silent()
            self._fill_empty_seats()
            self._parts.add(self._referee.state, self._names())
            orders = await self._ask_bots() if self._bots else {}
            due = max(due + period, time.monotonic())  # after a stall, ticks do not race to catch up
            await asyncio.sleep(due - time.monotonic())
            for seat in orders.keys() & self._bots.keys():
                slots, actions = orders[seat]
                self._referee.state.snakes["command"][0, seat, slots] = actions
            self._referee.tick()
            self._area, self._lists = None, {}

    def _names(self) -> list[str]:
        """Return the name in each seat, up to the last one that has a player or a snake."""
        names = dict.fromkeys(self._bots, self._context.bots.name)
        names |= {player.seat: name for name, player in self._players.items()}
        last = max([0, *names, *self._referee.state.players["alive"][0].nonzero()[0]])
        return [names.get(seat, _NOBODY) for seat in range(last + 1)]

    async def _latest(self, request: web.Request) -> web.Response:
        raise web.HTTPFound(f"/{self._parts.newest}")

    async def _ask_bots(self) -> dict[int, tuple[Array, Array]]:
        """The bots decide in a thread, on a copy of the game, so that requests are answered meanwhile."""
        return await asyncio.to_thread(_decide, dict(self._bots), deepcopy(self._referee.state))

    async def _answer(self, request: web.Request) -> web.Response:
        name = request.query.get("user")
        if request.method != "GET":
            replies = [Reply(protocol.NOT_GET)]
        elif not name:
            replies = [Reply(protocol.NO_USER)]
        elif not request.query.get("session"):
            replies = [self._join(name, request.remote or "")]
        elif self.session(request):
            replies = self._serve(self._players[name], request.query)
        else:
            return web.Response()
        return web.Response(body=protocol.encode(*replies), content_type="text/plain", charset="utf-8")

    def _join(self, name: str, address: str) -> Reply:
        neighbours = sum(player.address == address for player in self._players.values())
        if len(self._players) >= self._most:
            return Reply(protocol.FULL)
        if neighbours >= (self._context.terms.max_per_address or MAX_PER_ADDRESS):
            return Reply(protocol.ADDRESS_FULL)
        if not 3 <= len(name.encode(errors="replace")) <= 16:
            return Reply(protocol.BAD_LENGTH)
        if not (name.isascii() and name.isalnum()):
            return Reply(protocol.BAD_LETTER)
        if name in self._players:
            return Reply(protocol.BUSY)
        if self._bots and not self._lacks_players():
            self._leave(self._bots.popitem()[0])
        if (seat := self._take_a_seat()) is None:
            return Reply(protocol.FULL)
        player = self._players[name] = _Player(seat, new_secret(), address, time.monotonic())
        self._context.say(f"{name} joined from {address}")
        return Reply(protocol.WELCOME.format(name), player.session)

    def _serve(self, player: _Player, query: Mapping[str, str]) -> list[Reply]:
        now, state = time.monotonic(), self._referee.state
        if query.get("humanbot") != "true":
            player.heard = now
        move = query.get("move", "")[: state.players[0, player.seat].listed]
        if move:
            self._referee.command(player.seat, move)
        replies = [Reply(protocol.BAD_COMMAND) for letter in move if letter not in COMMANDS + protocol.KEEP]
        if now - player.served < protocol.PAUSE_SECONDS:
            return [*replies, Reply(protocol.TOO_SOON)]
        player.served, self._area = now, self._area or protocol.area(state)
        if player.seat not in self._lists:
            self._lists[player.seat] = protocol.snakes(state, player.seat)
        return [*replies, Reply(protocol.SENT, data=Data(self._area, self._lists[player.seat]))]

    def _drop_the_silent(self) -> None:
        since = time.monotonic() - protocol.SILENCE_SECONDS * self._context.terms.patience
        for name, player in list(self._players.items()):
            if player.heard < since:
                score = self._referee.state.players[0, player.seat].score
                self._context.say(f"{name} timed out with a score of {score:,}")
                self._leave(self._players.pop(name).seat)

    def _fill_empty_seats(self) -> None:
        alive = self._referee.state.players["alive"][0]
        self._bots = {seat: bot for seat, bot in self._bots.items() if alive[seat]}
        while self._lacks_players() and (seat := self._take_a_seat()) is not None:
            self._bots[seat] = self._context.bots.runner(self._scenario, seat, next(self._seeds))

    def _lacks_players(self) -> bool:
        return len(self._bots) + len(self._players) < self._least

    def _take_a_seat(self) -> int | None:
        taken = {*self._bots, *(player.seat for player in self._players.values())}
        seat = min(set(range(self._referee.seats)) - taken)
        self._area, self._lists = None, {}
        return seat if self._referee.join(seat) else None

    def _leave(self, seat: int) -> None:
        self._referee.leave(seat)
        self._area = None


def _decide(bots: Mapping[int, AgentRunner], state: State) -> dict[int, tuple[Array, Array]]:
    """Return the slots and the actions of each seat's snakes."""
    decisions = {seat: bot.decide(state) for seat, bot in bots.items()}
    return {seat: (rows.slot, actions) for seat, (rows, actions) in decisions.items()}
