"""A server's game in the viewer: its page, and the later steps that the page of a running game asks for."""

import time
from collections.abc import Iterator

import msgspec

from envs.core.game import State
from envs.core.hosting import SpectatedGame
from envs.core.scenario import Scenario
from eval.viewer import page
from eval.viewer.timeline import SceneTimeline

FRESH_SECONDS = 0.2
"""How long all spectators get the same steps, before later ones are packed."""


class Broadcast:
    """Packs a game's steps, once for all spectators. `live.js` among the viewer's assets is the other end."""

    def __init__(self, scenario: Scenario, name: str, game: SpectatedGame) -> None:
        self._scenario, self._name, self._game = scenario.with_config(game.config), name, game
        self._states, self._scenes = game.states(), SceneTimeline(self._scenario)
        self._state: State = None
        self._ranks: list[int] | None = None
        """`None` until the game is over and all its steps are packed."""
        self._fresh_until = 0.0

    @property
    def size(self) -> int:
        """The bytes of its packed steps."""
        return sum(map(len, self._scenes.blocks))

    def catch_up(self) -> Iterator[None]:
        """Pack the steps that have been played, and yield after each. Several of these may run at once."""
        if self._ranks or time.monotonic() < self._fresh_until:
            return
        for state in self._states:
            if state is None:
                break
            self._state = state
            self._scenes.add(state)
            yield
        else:
            rank = self._scenario.engine.rank
            self._ranks = [int(rank(self._state, 0, seat)) for seat in range(self._scenario.seats)]
        self._packed, self._fresh_until = self._scenes.packed(), time.monotonic() + FRESH_SECONDS

    def page(self, has_replay: bool) -> bytes:
        """Return the viewer's page of the steps that `catch_up` has packed."""
        scenario, game = self._scenario, self._game
        served = {"address": f"/{self._name}", "hasReplay": has_replay, "sequel": game.sequel}
        content = {"names": game.names, "ranks": self._ranks, "served": served}
        return page.of_scenes(
            scenario, f"{scenario.name}, game {self._name}", self._packed, **content
        ).encode()

    def news(self, first_block: int, has_replay: bool) -> bytes:
        """Return as JSON what a page lacks, if it has the blocks before `first_block` in full."""
        scenes, series = self._packed.blocks[first_block:], self._packed.series
        return msgspec.json.encode(
            {"scenes": scenes, "series": series, "ranks": self._ranks, "hasReplay": has_replay}
        )
