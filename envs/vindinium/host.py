"""The original's HTTP API: training games, the arena, moves and event streams."""

import asyncio
import re
import secrets
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec
from aiohttp import web

from envs.core.errors import InputError
from envs.core.hosting import STALL_SECONDS, Refusal, ServerContext, SpectatedGame, fields
from envs.core.seeds import FIRST_TRAINING_SEED
from envs.vindinium import boards, protocol, replay
from envs.vindinium.boards import HEROES, Board
from envs.vindinium.config import Config
from envs.vindinium.hosted_game import Caller, Table
from envs.vindinium.ratings import Ladder
from envs.vindinium.referee import Referee
from envs.vindinium.state import board_of

MOST_TRAINING_TURNS, MOST_KEPT_GAMES, MOST_STREAMS, LONGEST_NAME = 600, 200, 64, 20

# Clients ask for the original's maps by name. Unless they are given, generated ones of their sizes stand in.
_NAMED_SIZES = {"m1": 10, "m2": 12, "m3": 20, "m4": 18, "m5": 18, "m6": 16}
_NO_KEY = "Did you forget the key parameter?"


class Server:
    """An `envs.core.hosting.Service`."""

    def __init__(self, house: ServerContext) -> None:
        self._house = replace(house, scenario=house.scenario.replace(rounds=False))
        self._config: Config = self._house.scenario.config
        self._seeds, self._maps, self._ladder = house.seeds(), _named_maps(house.terms.maps), Ladder()
        self._tables: dict[str, Table] = {}
        self._arrivals: asyncio.Queue[Table] = asyncio.Queue()
        self._lobby: Table | None = None
        self._streams = asyncio.Semaphore(MOST_STREAMS)
        self.routes = [
            web.post("/api/training", self._training),
            web.post("/api/arena", self._arena),
            web.post("/api/{game}/{token}/play", self._play),
            web.get("/events/{game}", self._events, allow_head=False),
        ]

        rehearsal = Referee.from_seed(self._config, 0)
        house.bots.runner(self._house.scenario, 0).decide(rehearsal.state)
        rehearsal.play("Stay")

    def session(self, request: web.Request) -> str | None:
        table, token = (
            self._tables.get(request.match_info.get("game", "")),
            request.match_info.get("token", ""),
        )
        return token if table and not table.is_closed and _hero_of(table, token) is not None else None

    def spectated_games(self) -> Mapping[str, SpectatedGame]:
        return {name: _exhibit(table) for name, table in reversed(self._tables.items()) if table.has_begun}

    async def run(self) -> None:
        async with asyncio.TaskGroup() as games:
            while True:
                games.create_task(self._host(await self._arrivals.get()))

    async def _host(self, table: Table) -> None:
        try:
            if not table.is_training:
                await table.until(lambda: len(table.callers) == HEROES, self._house.terms.wait)
                self._lobby = None if self._lobby is table else self._lobby
            if table.callers:
                await table.play()
                exhibit = _exhibit(table)
                self._ladder.rate(table.players, [gold for _, gold in exhibit.scores])
                scores = ", ".join(f"{name} {gold:,}" for name, gold in exhibit.scores)
                self._house.say(f"{exhibit.title}, seed {table.seed}: {scores}")
        except Exception as error:  # a bot that fails on one map must not end the other games
            self._house.say(f"Game {table.id} failed: {error!r}")
        finally:
            table.close()
            for name in [name for name, kept in self._tables.items() if kept.is_closed][:-MOST_KEPT_GAMES]:
                del self._tables[name]

    async def _training(self, request: web.Request) -> web.Response:
        form = await fields(request)
        if not re.fullmatch(r"([+-]?[0-9]{1,10})?", turns := form.get("turns", "")):
            raise web.HTTPBadRequest(text=_NO_KEY)
        caller, seed = self._admit(request, form, opens_a_game=True), next(self._seeds)
        moves = max(1, HEROES * min(int(turns), MOST_TRAINING_TURNS)) if turns else self._config.turns
        if text := form.get("map"):
            try:
                referee = Referee.from_board(self._maps.get(text) or boards.parse(text), moves)
            except InputError as error:
                raise _complaint(str(error)) from None
        else:
            referee = Referee.from_seed(replace(self._config, turns=moves), seed, training=True)
        table = self._open(referee, seed)
        table.seat(caller)
        return await _turn_of(request, table, caller)

    async def _arena(self, request: web.Request) -> web.Response:
        form, table = await fields(request), self._lobby
        caller = self._admit(request, form, opens_a_game=table is None)
        if table is None:
            seed = next(self._seeds)
            table = self._open(Referee.from_seed(self._config, seed), seed)
        table.seat(caller)
        self._lobby = table if len(table.callers) < HEROES else None
        try:
            return await _turn_of(request, table, caller)
        finally:
            if self._lobby is table:  # it has hung up while waiting
                table.callers.remove(caller)

    async def _play(self, request: web.Request) -> web.Response:
        if not (command := (await fields(request)).get("dir")):
            raise web.HTTPBadRequest(text="")
        table = self._table(request)
        if (hero := _hero_of(table, request.match_info["token"])) is None:
            raise _complaint("Wrong or expired token", web.HTTPNotFound)
        if table.referee.crashed[hero] and (table.is_training or not table.referee.finished):
            raise _complaint("Time out! You must play faster")
        if table.referee.finished:
            raise _complaint("The game is finished")
        if table.asked != hero:
            raise _complaint("Wait, you're not supposed to play now")
        table.submit(command)
        return await _turn_of(request, table, table.callers[hero])

    async def _events(self, request: web.Request) -> web.StreamResponse:
        table = self._table(request)
        if self._streams.locked():
            raise _complaint("Too many event streams", web.HTTPServiceUnavailable)
        async with self._streams:
            return await _stream(request, table)

    def _admit(self, request: web.Request, form: Mapping[str, str], opens_a_game: bool) -> Caller:
        name, address = form.get("name", ""), request.remote or ""
        if not form.get("key"):
            raise web.HTTPBadRequest(text=_NO_KEY)
        if len(name) > LONGEST_NAME or not name.isprintable():
            raise _complaint(f"A name has at most {LONGEST_NAME} printable characters")
        playing = [table for table in self._tables.values() if not table.is_closed]
        addresses = [caller.address for table in playing for caller in table.callers]
        try:
            self._house.check_room(addresses, address, len(playing) + opens_a_game)
        except Refusal as refusal:
            raise _complaint(str(refusal), web.HTTPServiceUnavailable) from None
        return Caller(self._ladder.player(form["key"], name), address)

    def _open(self, referee: Referee, seed: int) -> Table:
        table = Table(self._house, referee, seed)
        self._tables[table.id] = table
        self._arrivals.put_nowait(table)
        return table

    def _table(self, request: web.Request) -> Table:
        if (name := request.match_info["game"]) not in self._tables:
            raise _complaint(f"Unknown game {name if name.isprintable() else ''}", web.HTTPNotFound)
        return self._tables[name]


async def _turn_of(request: web.Request, table: Table, caller: Caller) -> web.Response:
    """Answer when it is the caller's turn, or the game is over."""
    await table.until(lambda: table.asked == table.callers.index(caller))
    if table.is_closed and not table.referee.finished:
        raise _complaint("The server's bots cannot play this game", web.HTTPInternalServerError)
    game, site = table.message(), f"http://{request.host}"
    hero, play = game.heroes[table.callers.index(caller)], f"{site}/api/{table.id}/{caller.token}/play"
    answer = protocol.Answer(game, hero, caller.token, f"{site}/{table.id}", play)
    return web.Response(body=msgspec.json.encode(answer), content_type="application/json", charset="utf-8")


async def _stream(request: web.Request, table: Table) -> web.StreamResponse:
    stream = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    with suppress(TimeoutError, ConnectionError):
        await stream.prepare(request)
        async for game in table.history():
            async with asyncio.timeout(STALL_SECONDS):
                await stream.write(replay.event(game))
            await asyncio.sleep(0)  # a long history must not hold up the games
        return stream
    if request.transport:
        request.transport.abort()
    return stream


def _hero_of(table: Table, token: str) -> int | None:
    tokens = enumerate(caller.token for caller in table.callers)
    return next(
        (hero for hero, own in tokens if token.isascii() and secrets.compare_digest(token, own)), None
    )


def _complaint(text: str, kind: type[web.HTTPError] = web.HTTPBadRequest) -> web.HTTPError:
    return kind(text=f"Vindinium - {text}")


def _exhibit(table: Table) -> SpectatedGame:
    referee = table.referee
    title = f"Game {table.id}, {'over after' if referee.finished else 'at'} move {referee.turn:,}"
    heroes = zip(table.players, referee.crashed, referee.state.heroes["gold"][0].tolist(), strict=True)
    scores = [(player.name + " (crashed)" * crashed, gold) for player, crashed, gold in heroes]
    return SpectatedGame(title, referee.state, scores)


def _named_maps(folder: Path | None) -> dict[str, Board]:
    maps = {
        name: board_of(Referee.from_seed(Config(size=size), seed).state, 0)
        for seed, (name, size) in enumerate(_NAMED_SIZES.items(), FIRST_TRAINING_SEED)
    }
    if folder is None:
        return maps
    files = [
        file for file in sorted(folder.iterdir()) if file.suffix.lower() == ".txt" and file.name[0] != "."
    ]
    if not files:
        raise InputError(f"{folder} holds no .txt maps")
    return maps | {file.stem: boards.read(file) for file in files}
