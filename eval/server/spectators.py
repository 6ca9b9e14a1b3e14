"""A server's pages for spectators: the list of its games, and each one's board and scores."""

import asyncio
import base64
import io
import time

from aiohttp import web

from envs.core import painter
from envs.core.hosting import Service
from envs.core.scenario import Scenario
from envs.core.scene import Scene
from eval import pages

_CACHE_SECONDS = 1


class SpectatorPages:
    """Makes one page at a time and caches it for a second, so that spectators cannot slow the games much."""

    def __init__(self, scenario: Scenario, service: Service) -> None:
        self._scenario, self._service = scenario, service
        self._template = pages.templates().get_template("server.html")
        self._pages: dict[str, tuple[float, str]] = {}
        self._making = asyncio.Lock()
        self.routes = [web.get("/", self._show), web.get("/{game}", self._show)]

    async def _show(self, request: web.Request) -> web.Response:
        name = request.match_info.get("game", "")
        async with self._making:
            self._pages = {key: kept for key, kept in self._pages.items() if kept[0] > time.monotonic()}
            if name not in self._pages:
                page = await self._page(name)
                self._pages[name] = time.monotonic() + _CACHE_SECONDS, page
            return web.Response(text=self._pages[name][1], content_type="text/html")

    async def _page(self, name: str) -> str:
        games, picture = self._service.spectated_games(), None
        if name:
            if name not in games:
                raise web.HTTPNotFound
            games = {name: games[name]}
            picture = await asyncio.to_thread(_png, self._scenario.game.scene(games[name].state, 0))
        return self._template.render(scenario=self._scenario, games=games, picture=picture)


def _png(scene: Scene) -> str:
    file = io.BytesIO()
    painter.paint_board(scene).save(file, "png")
    return base64.b64encode(file.getvalue()).decode()
