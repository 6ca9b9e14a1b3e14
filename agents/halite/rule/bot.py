"""The scripted fleet as an agent."""

from itertools import pairwise

import numpy as np

from agents.halite.rule import economy, reasons, routing, targets
from agents.halite.rule.parameters import Parameters
from agents.halite.rule.routing import MINE, RETURN, SEEK
from agents.halite.rule.targets import AIM, NEAR, UNCLAIMED
from agents.halite.sights import check_sight
from agents.scripted import ScriptedBot
from envs.core.agent import Explanation
from envs.core.kernel import Array, Compiled, Record, kernel
from envs.core.kernel.indices import around, signed
from envs.core.rows import Rows
from envs.halite.features import right_of_way as right_of_way
from envs.halite.features import surroundings as surveys
from envs.halite.features.right_of_way import Traffic
from envs.halite.features.surroundings import Survey
from envs.halite.rules import orders
from envs.halite.state import AFLOAT, CONSTRUCT, FIRST_SHIP, SHIPYARD, SPAWN, STAY, State


class RuleBot(ScriptedBot):
    Parameters = Parameters

    def start(self, games: int) -> None:
        super().start(games)
        config = self.scenario.config
        # Scratch space: nothing in it lasts from one turn to the next.
        self._scratch = (
            surveys.new_survey(config, games),
            right_of_way.new_traffic(config, games),
            np.zeros(surveys.most_slots(config), AIM),
            np.zeros((config.height, config.width), np.int8),
        )

    def act(self, sight: State, rows: Rows) -> Array:
        check_sight(sight, self.scenario, len(self.parameters))
        actions = np.empty(len(rows), np.int64)
        _decide(sight, rows.info, self.parameters, *self._scratch, actions)
        return actions

    def explain(self, sight: State, rows: Rows, actions: Array) -> list[Explanation]:
        """The scratch space holds one fleet's aims, so each fleet decides once more."""
        explanations, (survey, traffic, aims, _) = [], self._scratch
        firsts = np.flatnonzero(np.diff(rows.game, prepend=-1) | np.diff(rows.player, prepend=-1))
        for first, end in pairwise([*firsts, len(rows)]):
            fleet = rows[first:end]
            chosen, bot = self.act(sight, fleet), self.parameters[fleet.game[0]]
            explanations += reasons.of_fleet(sight, survey, traffic, aims, bot, fleet, chosen)
        return explanations


@Compiled
def _decide(
    sight: State,
    rows: Array,
    parameters: Array,
    survey: Survey,
    traffic: Traffic,
    aims: Array,
    claims: Array,
    actions: Array,
) -> None:
    game = player = -1
    for index in range(len(rows)):
        row = rows[index]
        bot = parameters[row.game]
        if row.game != game:
            surveys.begin(sight, survey, row.game)
        if row.game != game or row.player != player:
            game, player = row.game, row.player
            right_of_way.plan(sight, survey, traffic, game, player)
            _assign(sight, survey, traffic, game, player, bot, aims, claims)

        fleet = traffic.fleets[game, player]
        builds = economy.wants_dropoff(sight, game, player, fleet, bot)
        if row.slot == SHIPYARD:
            is_clear = traffic.courses[game, player, SHIPYARD].cleared > 0
            spawns = is_clear and not builds and economy.wants_ship(sight, game, player, bot)
            can_pay = sight.players[game, player].bank >= sight.rules[game].ship_cost
            actions[index] = SPAWN if spawns and can_pay else STAY
            continue
        slot = row.slot - FIRST_SHIP
        ship, course = sight.ships[game, player, slot], traffic.courses[game, player, FIRST_SHIP + slot]
        if builds and slot == fleet.builder and orders.can_construct(sight, game, player, ship):
            actions[index] = CONSTRUCT
        else:
            actions[index] = routing.step(sight, survey, game, player, ship, course, aims[slot], bot)


@kernel
def _assign(
    sight: State,
    survey: Survey,
    traffic: Traffic,
    game: int,
    player: int,
    bot: Record,
    aims: Array,
    claims: Array,
) -> None:
    """Give each ship a task. Seekers claim targets, and those that lose one to a nearer ship choose again."""
    rules, status, spots = sight.rules[game], sight.games[game], survey.spots[game]
    height, width = spots.shape
    turns_left, mean = rules.turn_limit - status.turn, status.halite / (width * height)
    recall = traffic.fleets[game, player].recall + bot.recall
    claims[:] = UNCLAIMED
    for again in range(2):
        for slot in range(sight.players[game, player].slots):
            ship, course, aim = (
                sight.ships[game, player, slot],
                traffic.courses[game, player, FIRST_SHIP + slot],
                aims[slot],
            )
            if ship.status != AFLOAT:
                continue
            spot = spots[ship.y, ship.x]
            value = targets.worth(sight, spots, game, player, signed(ship.x), signed(ship.y), 1.0)
            if not again:
                aim.task = _task(rules, ship, course, value, mean, turns_left - recall, bot)
            if aim.task != SEEK or (again and not _is_beaten(claims, ship, aim)):
                continue
            best = targets.choose(sight, spots, claims, game, player, ship, course, bot, aim)
            here = bot.stay_bias * targets.score_here(spot, value, course, bot)
            if value > bot.leave_below * mean and here >= best:
                aim.task = MINE
            else:
                _claim(claims, ship, aim)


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
    rules: Record, ship: Record, course: Record, value: float, mean: float, turns_left: int, bot: Record
) -> int:
    distance, room = course.distance, rules.max_cargo - ship.cargo
    if turns_left <= distance and ship.cargo:
        return RETURN
    if ship.cargo >= min(bot.return_near + 0.05 * distance, bot.return_at) * rules.max_cargo and ship.cargo:
        return MINE if min(value, rules.extract_ratio * room) > bot.top_up * mean else RETURN
    return MINE if value > bot.stay_above * mean or course.cleared == 1 << STAY else SEEK
