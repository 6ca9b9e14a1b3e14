"""`planner`: searches the rest of the game once, and follows that plan for as long as it comes true."""

from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

import numpy as np

from agents.halite.sights import check_sight
from agents.halite.solo.planner import search as planner_search
from agents.scripted import ScriptedBot
from envs.core.agent import Explanation
from envs.core.errors import InputError
from envs.core.grid import DX, DY, wrap
from envs.core.kernel import Array, Compiled, Record, record
from envs.core.process.threads import MAX_THREADS, available_cores, run_all
from envs.core.rows import Rows
from envs.core.scenario import Scenario
from envs.core.settings import between
from envs.core.stored import stored_as
from envs.halite.rules.turn import extraction, move_cost
from envs.halite.state import STAY, State

MAX_BYTES = 4 * 2**30


@stored_as("expected plans")
class _Memory(NamedTuple):
    expected: Array
    plans: Array
    """By game and turns played."""


class PlannerBot(ScriptedBot):
    @dataclass(frozen=True)
    class Parameters:
        width: Annotated[int, between(1, 100_000)] = 1000
        """The states that the search keeps for each turn. It simulates up to five actions in each."""
        threads: Annotated[int, between(0, MAX_THREADS)] = 0
        """The games that are planned at once; 0 is one for each core. Plans do not depend on it."""

    MEMORY = record(turn=np.int32, x=np.int32, y=np.int32, cargo=np.int32, map_halite=np.int64)
    """What the plan expects of the next turn."""

    def __init__(self, scenario: Scenario, /, **settings: Any) -> None:
        super().__init__(scenario, **settings)
        config = scenario.config
        self._sizes = (config.width * config.height, config.turns, self.settings.width)
        size = planner_search.workspace_bytes(*self._sizes)
        if size > MAX_BYTES:
            width, limit = self.settings.width, MAX_BYTES >> 30
            raise InputError(f"width={width} needs {size / 2**30:.1f} GiB here: the limit is {limit}")
        self._threads = min(self.settings.threads or available_cores(), MAX_BYTES // size)

    def start(self, games: int) -> None:
        super().start(games)
        self.memory = _Memory(self.memory, np.full((games, self.scenario.config.turns), STAY, np.uint8))

    def act(self, sight: State, rows: Rows) -> Array:
        check_sight(sight, self.scenario, len(self.parameters))
        if (turns := sight.rules["turn_limit"][0]) > self.scenario.config.turns:
            raise InputError(f"the bot was made for {self.scenario.spec} and is shown {turns} turns")
        surprised, actions = np.empty(len(rows), np.bool_), np.empty(len(rows), np.int64)
        _find_surprises(sight, rows.info, self.memory.expected, surprised)
        if surprised.any():
            self._plan(sight, rows.game[surprised].tolist())
        _follow(sight, rows.info, self.memory.plans, self.memory.expected, actions)
        return actions

    def explain(self, sight: State, rows: Rows, actions: Array) -> list[Explanation]:
        return [self._trip(sight, row) for row in rows.info]

    def _trip(self, sight: State, row: Record) -> Explanation:
        """The plan up to the next delivery."""
        rules, ship, home = sight.rules[row.game], sight.ships[row.game, 0, 0], sight.players[row.game, 0]
        path, stays = [(ship.x, ship.y)], np.zeros((rules.height, rules.width))
        for action in self.memory.plans[row.game, sight.games[row.game].turn : rules.turn_limit]:
            x, y = path[-1]
            if action == STAY:
                stays[y, x] += 1
                continue
            path.append((wrap(x + DX[action], rules.width), wrap(y + DY[action], rules.height)))
            if path[-1] == (home.x, home.y):
                break
        text = (
            f"Follow the plan. Left of this trip: {len(path) - 1} moves, {stays.sum():.0f} turns of mining."
        )
        return Explanation(
            text, fields={"turns of mining": np.where(stays, stays, np.nan)}, paths=[np.array(path)]
        )

    def _plan(self, sight: State, games: list[int]) -> None:
        threads = min(self._threads, len(games))
        workspaces = [planner_search.new_workspace(*self._sizes) for _ in range(threads)]
        calls = [
            (sight, game, workspaces[index % threads], self.memory.plans[game, sight.games[game].turn :])
            for index, game in enumerate(games)
        ]
        search = planner_search.search.bind(*calls[0])
        for first in range(0, len(calls), threads):  # in rounds, so that Ctrl-C is heard between them
            run_all(search, calls[first : first + threads])


@Compiled
def _find_surprises(sight: State, rows: Array, memories: Array, surprised: Array) -> None:
    for index in range(len(rows)):
        row = rows[index]
        status, ship, expected = sight.games[row.game], sight.ships[row.game, 0, 0], memories[row.game, 0]
        surprised[index] = (
            row.first
            or (status.turn, status.halite) != (expected.turn, expected.map_halite)
            or (ship.x, ship.y, ship.cargo) != (expected.x, expected.y, expected.cargo)
        )


@Compiled
def _follow(sight: State, rows: Array, plans: Array, memories: Array, actions: Array) -> None:
    for index in range(len(rows)):
        game = rows[index].game
        rules, status, home = sight.rules[game], sight.games[game], sight.players[game, 0]
        ship, expected = sight.ships[game, 0, 0], memories[game, 0]
        halite = sight.cells[game, ship.y, ship.x].halite
        actions[index] = action = plans[game, status.turn]

        expected.turn, expected.x, expected.y = status.turn + 1, ship.x, ship.y
        if action == STAY:
            loss, gain = extraction(rules, halite, ship.cargo, False)
            expected.map_halite, expected.cargo = status.halite - loss, ship.cargo + gain
        else:
            expected.x = wrap(ship.x + DX[action], rules.width)
            expected.y = wrap(ship.y + DY[action], rules.height)
            expected.map_halite, expected.cargo = status.halite, ship.cargo - move_cost(rules, halite, False)
            if expected.x == home.x and expected.y == home.y:
                expected.cargo = 0
