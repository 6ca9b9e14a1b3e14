"""The scripted fleet as an agent."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from agents.halite.base import HaliteBot
from agents.halite.rule import economy, goals, reasons, routing
from agents.halite.rule.goals import NEAR, UNCLAIMED
from agents.halite.rule.parameters import Parameters
from agents.halite.rule.scratch import MINE, RETURN, SEEK, Scratch, new_scratch
from envs.core.agent import Explanation
from envs.core.kernel import Array, Compiled, Record, kernel
from envs.core.kernel.indices import around, signed
from envs.core.rows import Rows
from envs.halite.features import right_of_way, summaries
from envs.halite.rules import orders
from envs.halite.state import AFLOAT, CONSTRUCT, FIRST_SHIP, SHIPYARD, SPAWN, STAY, State


class RuleBot(HaliteBot):
    """A fleet that mines the best cells in reach, keeps to the right of way, and spends while that pays."""

    Parameters = Parameters

    def start(self, games: int) -> None:
        super().start(games)
        self._scratch = new_scratch(self.scenario.config, games)

    def scratch_by_game(self) -> Sequence[object]:
        return self._scratch.summary, self._scratch.traffic

    def write_actions(self, sight: State, rows: Rows, actions: Array) -> None:
        _decide(sight, rows.info, self.parameters, self._scratch, actions)

    def explain(self, sight: State, rows: Rows, actions: Array) -> list[Explanation]:
        """The scratch arrays hold the aims of only one fleet, so each fleet decides again here."""
        explanations = []
        firsts = np.flatnonzero(np.diff(rows.game, prepend=-1) | np.diff(rows.player, prepend=-1))
        for first, end in pairwise([*firsts, len(rows)]):
            fleet = rows[first:end]
            chosen, params = self.act(sight, fleet), self.parameters[fleet.game[0]]
            explanations += reasons.of_fleet(sight, self._scratch, params, fleet, chosen)
        return explanations


@Compiled
def _decide(sight: State, rows: Array, parameters: Array, scratch: Scratch, actions: Array) -> None:
    """Write an action for each row. The rows of one fleet are adjacent, and share one plan."""
    game = player = -1
    for index, row in enumerate(rows):
        params = parameters[row.game]
        if row.game != game:
            summaries.rebuild(sight, scratch.summary, row.game)
        if row.game != game or row.player != player:
            game, player = row.game, row.player
            right_of_way.plan(sight, scratch.summary, scratch.traffic, game, player)
            _assign_tasks(sight, scratch, game, player, params)

        fleet = scratch.traffic.fleets[game, player]
        builds = economy.wants_dropoff(sight, game, player, fleet, params)
        if row.slot == SHIPYARD:
            is_clear = scratch.traffic.courses[game, player, SHIPYARD].cleared > 0
            spawns = is_clear and not builds and economy.wants_ship(sight, game, player, params)
            can_pay = sight.players[game, player].bank >= sight.rules[game].ship_cost
            actions[index] = SPAWN if spawns and can_pay else STAY
            continue
        slot = row.slot - FIRST_SHIP
        ship = sight.ships[game, player, slot]
        if builds and slot == fleet.builder and orders.can_construct(sight, game, player, ship):
            actions[index] = CONSTRUCT
        else:
            actions[index] = routing.step(sight, scratch, game, player, slot, params)


@kernel
def _assign_tasks(sight: State, scratch: Scratch, game: int, player: int, params: Record) -> None:
    """Give each ship a task, in two passes.

    In the first, each ship that seeks halite claims its best goal. In the second, each ship whose goal
    was claimed by a nearer ship chooses again.
    """
    rules, status, cells = sight.rules[game], sight.games[game], scratch.summary.cells[game]
    turns_left, mean = rules.turn_limit - status.turn, status.halite / cells.size
    recall = scratch.traffic.fleets[game, player].recall + params.recall
    scratch.claims[:] = UNCLAIMED
    for again in range(2):
        for slot in range(sight.players[game, player].slots):
            ship, aim = sight.ships[game, player, slot], scratch.aims[slot]
            course = scratch.traffic.courses[game, player, FIRST_SHIP + slot]
            if ship.status != AFLOAT:
                continue
            value = goals.worth(sight, cells, game, player, signed(ship.x), signed(ship.y), 1.0)
            if not again:
                aim.task = _task(rules, ship, course, value, mean, turns_left - recall, params)
            if aim.task != SEEK or (again and not _is_beaten(scratch.claims, ship, aim)):
                continue
            best = goals.choose(sight, scratch, game, player, slot, params)
            here = params.stay_bias * goals.score_here(cells[ship.y, ship.x], value, course, params)
            if value > params.leave_below * mean and here >= best:
                aim.task = MINE
            else:
                _claim(scratch.claims, ship, aim)


@kernel
def _claim(claims: Array, ship: Record, aim: Record) -> None:
    distance = abs(aim.dx) + abs(aim.dy)
    if distance <= NEAR:
        y, x = around(ship.y + aim.dy, claims.shape[0]), around(ship.x + aim.dx, claims.shape[1])
        claims[y, x] = min(claims[y, x], distance)


@kernel
def _is_beaten(claims: Array, ship: Record, aim: Record) -> bool:
    distance = abs(aim.dx) + abs(aim.dy)
    claim = claims[around(ship.y + aim.dy, claims.shape[0]), around(ship.x + aim.dx, claims.shape[1])]
    return claim < distance <= NEAR


@kernel
def _task(
    rules: Record, ship: Record, course: Record, value: float, mean: float, turns_left: int, params: Record
) -> int:
    """Choose a task from the ship's cargo and `value`, the worth of its own cell."""
    distance, room = course.distance, rules.max_cargo - ship.cargo
    if turns_left <= distance and ship.cargo:
        return RETURN
    laden_at = min(params.return_near + 0.05 * distance, params.return_at) * rules.max_cargo
    if ship.cargo >= laden_at and ship.cargo:
        return MINE if min(value, rules.extract_ratio * room) > params.top_up * mean else RETURN
    return MINE if value > params.stay_above * mean or course.cleared == 1 << STAY else SEEK
