"""A server's pages for spectators: the list of its games, each game in the viewer, and its replay."""

import asyncio
import time
from collections.abc import Iterable, Iterator
from typing import Any

from aiohttp import web

from envs.core.hosting import Phase, ServerContext, Service, SpectatedGame, stream
from envs.core.scene import player_colour
from eval import pages
from eval.server.broadcast import Broadcast
from eval.server.pacing import Pacer

MAX_ANSWERS = 16
"""How many games, steps and replays are sent at once. Further requests wait."""
MAX_BROADCASTS, MAX_BROADCAST_BYTES = 32, 64 * 2**20

_LIST_SECONDS, _PART_BYTES = 1, 2**16
_HTML = "text/html; charset=utf-8"


class SpectatorPages:
    """The routes of those pages. A running game with fog shows only its players and its turn."""

    def __init__(self, context: ServerContext, service: Service) -> None:
        self._scenario, self._service, terms = context.scenario, service, context.terms
        has_fog = self._scenario.game.scene(service.rehearsal, 0).vision is not None
        if not has_fog:
            context.check_unset("reveal_fog")
        self._keeps_fog = has_fog and not terms.reveal_fog
        # Where seeds count up, the seed of one game gives away the maps of all later ones.
        self._keeps_seeds = self._keeps_fog and terms.seed is not None
        self._template = pages.templates().get_template("server.html")
        self._pacer = Pacer(lambda: service.next_tick)
        self._answers, self._listing = asyncio.Semaphore(MAX_ANSWERS), asyncio.Lock()
        self._broadcasts: dict[str, Broadcast] = {}
        self._list, self._listed_at = b"", -float("inf")
        self.routes = [
            web.get("/", self._all_games),
            web.get("/{game}", self._game),
            web.get(r"/{game}/steps/{block:\d{1,9}}", self._steps),
            web.get("/{game}/replay", self._replay),
        ]

    async def _all_games(self, request: web.Request) -> web.StreamResponse:
        async with self._listing:
            if time.monotonic() > self._listed_at + _LIST_SECONDS:
                games = dict(reversed([*self._service.spectated_games().items()]))
                self._list, self._listed_at = await self._render(games), time.monotonic()
        return await self._send(request, _HTML, _parts(self._list))

    async def _game(self, request: web.Request) -> web.StreamResponse:
        name, game = self._find(request)
        if not self._is_shown(game):
            return await self._send(request, _HTML, [await self._render({name: game}, is_alone=True)])
        async with self._answers:
            broadcast = await self._broadcast(name, game)
            (page,) = await self._pacer.finish(map(broadcast.page, [self._has_replay(game)]))
            return await self._send(request, _HTML, _parts(page))

    async def _steps(self, request: web.Request) -> web.StreamResponse:
        name, game = self._find(request)
        if not self._is_shown(game):
            raise self._not_found("This game cannot be watched yet.")
        async with self._answers:
            broadcast = await self._broadcast(name, game)
            news = broadcast.news(int(request.match_info["block"]), self._has_replay(game))
            return await self._send(request, "application/json", _parts(news))

    async def _replay(self, request: web.Request) -> web.StreamResponse:
        name, game = self._find(request)
        if not self._has_replay(game):
            raise self._not_found("This game has no replay to download.")
        file = f'attachment; filename="{self._scenario.name}-{name}{game.replay_suffix}"'
        async with self._answers:
            return await self._send(
                request, "application/octet-stream", game.replay(), {"Content-Disposition": file}
            )

    def _find(self, request: web.Request) -> tuple[str, SpectatedGame]:
        if (game := self._service.spectated_games().get(name := request.match_info["game"])) is None:
            raise self._not_found("There is no such game. A server keeps only its latest ones.")
        return name, game

    def _is_shown(self, game: SpectatedGame) -> bool:
        return game.phase is Phase.OVER or (game.phase is Phase.RUNNING and not self._keeps_fog)

    def _has_replay(self, game: SpectatedGame) -> bool:
        is_kept = self._keeps_seeds and game.replay_has_seed
        return self._is_shown(game) and bool(game.replay_suffix) and not is_kept

    async def _broadcast(self, name: str, game: SpectatedGame) -> Broadcast:
        """Bring a game's broadcast up to date, and forget those that were not asked for the longest."""
        kept = self._broadcasts
        broadcast = kept[name] = kept.pop(name) if name in kept else Broadcast(self._scenario, name, game)
        while len(kept) > 1 and (
            len(kept) > MAX_BROADCASTS or sum(each.size for each in kept.values()) > MAX_BROADCAST_BYTES
        ):
            del kept[next(iter(kept))]
        await self._pacer.finish(broadcast.catch_up())  # last, since a spectator who hangs up cancels it
        return broadcast

    async def _send(
        self, request: web.Request, kind: str, parts: Iterable[bytes], headers: dict[str, str] | None = None
    ) -> web.StreamResponse:
        stretches = self._pacer.stretches(() if request.method == "HEAD" else parts)
        paced = (part async for stretch in stretches for part in stretch)
        return await stream(
            request, {"Content-Type": kind, "Cache-Control": "no-store", **(headers or {})}, paced
        )

    async def _render(self, games: dict[str, SpectatedGame], is_alone: bool = False) -> bytes:
        return "".join(await self._pacer.finish(self._page(games=games, is_alone=is_alone))).encode()

    def _not_found(self, reason: str) -> web.HTTPNotFound:
        return web.HTTPNotFound(text="".join(self._page(reason=reason)), content_type="text/html")

    def _page(self, **values: Any) -> Iterator[str]:
        return self._template.generate(
            scenario=self._scenario,
            colour=player_colour,
            is_shown=self._is_shown,
            has_replay=self._has_replay,
            keeps_seeds=self._keeps_seeds,
            **values,
        )


def _parts(content: bytes) -> Iterator[bytes]:
    return (content[at : at + _PART_BYTES] for at in range(0, len(content), _PART_BYTES))
