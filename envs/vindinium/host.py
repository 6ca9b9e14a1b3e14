"""The server's end of the HTTP protocol: training games, the arena, moves and event streams."""

import asyncio
import math
import re
import secrets
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import msgspec
from aiohttp import web

from envs.core.errors import InputError
from envs.core.hosting import ServerContext, SpectatedGame, fields, forget_oldest, stream
from envs.core.seeds import FIRST_TRAINING_SEED
from envs.vindinium import boards, export, protocol
from envs.vindinium.boards import HEROES, Board
from envs.vindinium.config import Config
from envs.vindinium.hosted_game import HostedGame, RemotePlayer
from envs.vindinium.ratings import Ratings
from envs.vindinium.referee import Referee
from envs.vindinium.state import board_of

MAX_TRAINING_TURNS, MAX_STREAMS, MAX_NAME_LENGTH = 600, 64, 20

# Clients ask for the original's maps by name. Unless they are given, generated ones of their sizes stand in.
_NAMED_SIZES = {"m1": 10, "m2": 12, "m3": 20, "m4": 18, "m5": 18, "m6": 16}
_NO_KEY = "Did you forget the key parameter?"


class Server:
    """An `envs.core.hosting.Service`."""

    next_tick = math.inf

    def __init__(self, context: ServerContext) -> None:
        self._context = replace(context, scenario=context.scenario.replace(rounds=False))
        self._config: Config = self._context.scenario.config
        self._seeds, self._maps, self._ratings = context.seeds(), _named_maps(context.terms.maps), Ratings()
        self._games: dict[str, HostedGame] = {}
        self._arrivals: asyncio.Queue[HostedGame] = asyncio.Queue()
        self._lobby: HostedGame | None = None
        self._streams = asyncio.Semaphore(MAX_STREAMS)
        self.routes = [
            web.post("/api/training", self._training),
            web.post("/api/arena", self._arena),
            web.post("/api/{game}/{token}/play", self._move),
            web.get("/events/{game}", self._events, allow_head=False),
        ]

        warm_up = Referee.from_seed(self._config, 0)
        context.bots.runner(self._context.scenario, 0).decide(warm_up.state)
        warm_up.play("Stay")
        self.rehearsal = warm_up.state

    def session(self, request: web.Request) -> str | None:
        hosted = self._games.get(request.match_info.get("game", ""))
        token = request.match_info.get("token", "")
        return token if hosted and not hosted.is_closed and _hero_of(hosted, token) is not None else None

    def spectated_games(self) -> Mapping[str, SpectatedGame]:
        return {name: hosted for name, hosted in self._games.items() if hosted.remotes}

    async def run(self) -> None:
        async with asyncio.TaskGroup() as games:
            while True:
                games.create_task(self._run_game(await self._arrivals.get()))

    async def _run_game(self, hosted: HostedGame) -> None:
        try:
            if not hosted.is_training:
                await hosted.until(lambda: len(hosted.remotes) == HEROES, self._context.terms.wait)
                self._lobby = None if self._lobby is hosted else self._lobby
            if hosted.remotes:
                await hosted.play_to_end()
                self._ratings.rate(hosted.players, list(hosted.scores))
                self._context.say(_result(hosted))
        except Exception as error:  # a bot that fails on one map must not end the other games
            self._context.say(f"Game {hosted.id} failed: {error!r}")
        finally:
            hosted.close()
            forget_oldest(self._games)

    async def _training(self, request: web.Request) -> web.Response:
        form = await fields(request)
        if not re.fullmatch(r"([+-]?[0-9]{1,10})?", turns := form.get("turns", "")):
            raise web.HTTPBadRequest(text=_NO_KEY)
        remote, seed = self._admit(request, form, opens_a_game=True), next(self._seeds)
        moves = max(1, HEROES * min(int(turns), MAX_TRAINING_TURNS)) if turns else self._config.turns
        if text := form.get("map"):
            try:
                referee = Referee.from_board(self._maps.get(text) or boards.parse(text), moves)
            except InputError as error:
                raise _http_error(str(error)) from None
        else:
            referee = Referee.from_seed(replace(self._config, turns=moves), seed, training=True)
        hosted = self._open(referee, seed)
        hosted.seat(remote)
        return await _turn_of(request, hosted, remote)

    async def _arena(self, request: web.Request) -> web.Response:
        form, hosted = await fields(request), self._lobby
        remote = self._admit(request, form, opens_a_game=hosted is None)
        if hosted is None:
            seed = next(self._seeds)
            hosted = self._open(Referee.from_seed(self._config, seed), seed)
        hosted.seat(remote)
        self._lobby = hosted if len(hosted.remotes) < HEROES else None
        try:
            return await _turn_of(request, hosted, remote)
        finally:
            if self._lobby is hosted:  # it has hung up while waiting
                hosted.remotes.remove(remote)

    async def _move(self, request: web.Request) -> web.Response:
        if not (command := (await fields(request)).get("dir")):
            raise web.HTTPBadRequest(text="")
        hosted = self._game_of(request)
        if (hero := _hero_of(hosted, request.match_info["token"])) is None:
            raise _http_error("Wrong or expired token", web.HTTPNotFound)
        if hosted.referee.crashed[hero] and (hosted.is_training or not hosted.referee.finished):
            raise _http_error("Time out! You must play faster")
        if hosted.referee.finished:
            raise _http_error("The game is finished")
        if hosted.asked != hero:
            raise _http_error("Wait, you're not supposed to play now")
        hosted.submit(command)
        return await _turn_of(request, hosted, hosted.remotes[hero])

    async def _events(self, request: web.Request) -> web.StreamResponse:
        hosted = self._game_of(request)
        if self._streams.locked():
            raise _http_error("Too many event streams", web.HTTPServiceUnavailable)
        async with self._streams:
            events = (export.event(game) async for game in hosted.history())
            return await stream(request, {"Content-Type": "text/event-stream"}, events)

    def _admit(self, request: web.Request, form: Mapping[str, str], opens_a_game: bool) -> RemotePlayer:
        name, address = form.get("name", ""), request.remote or ""
        if not form.get("key"):
            raise web.HTTPBadRequest(text=_NO_KEY)
        if len(name) > MAX_NAME_LENGTH or not name.isprintable():
            raise _http_error(f"A name has at most {MAX_NAME_LENGTH} printable characters")
        playing = [hosted for hosted in self._games.values() if not hosted.is_closed]
        addresses = [remote.address for hosted in playing for remote in hosted.remotes]
        if refusal := self._context.refusal(addresses, address, len(playing) + opens_a_game):
            raise _http_error(refusal, web.HTTPServiceUnavailable)
        return RemotePlayer(self._ratings.player(form["key"], name), address)

    def _open(self, referee: Referee, seed: int) -> HostedGame:
        hosted = HostedGame(self._context, referee, seed)
        self._games[hosted.id] = hosted
        self._arrivals.put_nowait(hosted)
        return hosted

    def _game_of(self, request: web.Request) -> HostedGame:
        if (name := request.match_info["game"]) not in self._games:
            raise _http_error(f"Unknown game {name if name.isprintable() else ''}", web.HTTPNotFound)
        return self._games[name]


async def _turn_of(request: web.Request, hosted: HostedGame, remote: RemotePlayer) -> web.Response:
    """Answer when it is this player's turn, or when the game is over."""
    await hosted.until(lambda: hosted.asked == hosted.remotes.index(remote))
    if hosted.is_closed and not hosted.referee.finished:
        raise _http_error("The server's bots cannot play this game", web.HTTPInternalServerError)
    game, site = hosted.message(), f"http://{request.host}"
    hero, play = game.heroes[hosted.remotes.index(remote)], f"{site}/api/{hosted.id}/{remote.token}/play"
    answer = protocol.Answer(game, hero, remote.token, f"{site}/{hosted.id}", play)
    return web.Response(body=msgspec.json.encode(answer), content_type="application/json", charset="utf-8")


def _hero_of(hosted: HostedGame, token: str) -> int | None:
    for hero, remote in enumerate(hosted.remotes):
        if token.isascii() and secrets.compare_digest(token, remote.token):
            return hero
    return None


def _http_error(text: str, kind: type[web.HTTPError] = web.HTTPBadRequest) -> web.HTTPError:
    return kind(text=f"Vindinium - {text}")


def _result(hosted: HostedGame) -> str:
    heroes = zip(hosted.names, hosted.referee.crashed, hosted.scores, strict=True)
    scores = ", ".join(f"{name}{' (crashed)' * crashed} {gold:,}" for name, crashed, gold in heroes)
    return f"Game {hosted.id}, over after move {hosted.turn:,}, seed {hosted.seed}: {scores}"


def _named_maps(folder: Path | None) -> dict[str, Board]:
    maps = {
        name: board_of(Referee.from_seed(Config(size=size), seed).state, 0)
        for seed, (name, size) in enumerate(_NAMED_SIZES.items(), FIRST_TRAINING_SEED)
    }
    if folder is None:
        return maps
    files = sorted(folder.iterdir())
    files = [file for file in files if file.suffix.lower() == ".txt" and file.name[0] != "."]
    if not files:
        raise InputError(f"{folder} holds no .txt maps")
    return maps | {file.stem: boards.read(file) for file in files}
