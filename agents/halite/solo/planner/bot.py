"""The planner as an agent. It searches once, and again only if the game departs from its plan."""

from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

import numpy as np

from agents.halite.base import HaliteBot
from agents.halite.solo.planner.search import new_scratch, scratch_bytes, search
from agents.halite.solo.steering import neighbour
from envs.core.agent import Explanation
from envs.core.errors import InputError
from envs.core.kernel import Array, Compiled, Record, record
from envs.core.process.pool import run_all
from envs.core.process.threads import MAX_THREADS, available_cores
from envs.core.rows import Rows
from envs.core.scenario import Scenario
from envs.core.settings import between
from envs.core.stored import stored_as
from envs.halite.rules.costs import extraction, move_cost
from envs.halite.state import STAY, State

MAX_BYTES = 4 * 2**30
"""The memory that all searches together may use."""


@stored_as("expected plans")
class Memory(NamedTuple):
    expected: Array
    """`PlannerBot.MEMORY` records of shape (games, 1)."""
    plans: Array
    """uint8 of shape (games, turns): the action to take after each number of turns played."""


class PlannerBot(HaliteBot):
    """Follows the best sequence of actions that a beam search finds for the rest of the game."""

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
        size = scratch_bytes(*self._sizes)
        if size > MAX_BYTES:
            width, limit = self.settings.width, MAX_BYTES >> 30
            raise InputError(f"width={width} needs {size / 2**30:.1f} GiB here: the limit is {limit}")
        self._threads = min(self.settings.threads or available_cores(), MAX_BYTES // size)

    def start(self, games: int) -> None:
        super().start(games)
        self.memory = Memory(self.memory, np.full((games, self.scenario.config.turns), STAY, np.uint8))

    def can_use_threads(self) -> bool:
        """It shares its searches between threads itself."""
        return False

    def write_actions(self, sight: State, rows: Rows, actions: Array) -> None:
        if (turns := sight.rules["turn_limit"][0]) > self.scenario.config.turns:
            raise InputError(f"the bot was made for {self.scenario.spec} and is shown {turns} turns")
        surprised = np.empty(len(rows), np.bool_)
        _find_surprises(sight, rows.info, self.memory.expected, surprised)
        if surprised.any():
            self.plan(sight, rows.game[surprised].tolist())
        _follow(sight, rows.info, self.memory.plans, self.memory.expected, actions)

    def explain(self, sight: State, rows: Rows, actions: Array) -> list[Explanation]:
        return [self._trip(sight, row, action) for row, action in zip(rows.info, actions, strict=True)]

    def _trip(self, sight: State, row: Record, chosen: int) -> Explanation:
        """Explain the plan up to the next delivery."""
        rules, ship, home = sight.rules[row.game], sight.ships[row.game, 0, 0], sight.players[row.game, 0]
        path, stays = [(ship.x, ship.y)], np.zeros((rules.height, rules.width))
        for action in self.memory.plans[row.game, sight.games[row.game].turn : rules.turn_limit]:
            x, y = path[-1]
            if action == STAY:
                stays[y, x] += 1
                continue
            path.append(neighbour(sight.cells[row.game], x, y, action))
            if path[-1] == (home.x, home.y):
                break
        left = f"{len(path) - 1} moves, {stays.sum():.0f} turns of mining"
        fields = {"turns of mining": np.where(stays, stays, np.nan)}
        text = f"{'Mine' if chosen == STAY else 'Move'}, as planned. Left of this trip: {left}."
        return Explanation(text, fields=fields, paths=[np.array(path)])

    def plan(self, sight: State, games: list[int]) -> None:
        """Search the rest of each of these games from its present state, and keep the plans."""
        threads = min(self._threads, len(games))
        scratches = [new_scratch(*self._sizes) for _ in range(threads)]
        calls = [
            (sight, game, scratches[index % threads], self.memory.plans[game, sight.games[game].turn :])
            for index, game in enumerate(games)
        ]
        bound = search.bind(*calls[0])
        for first in range(0, len(calls), threads):  # in rounds, so that Ctrl-C is heard between them
            run_all(bound, calls[first : first + threads])


@Compiled
def _find_surprises(sight: State, rows: Array, memories: Array, surprised: Array) -> None:
    """Flag the rows whose game is new, or is not in the state that its plan expected."""
    for index, row in enumerate(rows):
        status, ship, expected = sight.games[row.game], sight.ships[row.game, 0, 0], memories[row.game, 0]
        surprised[index] = (
            row.first
            or (status.turn, status.halite) != (expected.turn, expected.map_halite)
            or (ship.x, ship.y, ship.cargo) != (expected.x, expected.y, expected.cargo)
        )


@Compiled
def _follow(sight: State, rows: Array, plans: Array, memories: Array, actions: Array) -> None:
    """Take each plan's next action, and note the state that it should lead to."""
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
            expected.x, expected.y = neighbour(sight.cells[game], ship.x, ship.y, action)
            expected.map_halite, expected.cargo = status.halite, ship.cargo - move_cost(rules, halite, False)
            if expected.x == home.x and expected.y == home.y:
                expected.cargo = 0
