"""The expert as an agent: its memory, and the phases of its turn."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from agents.halite.base import HaliteBot
from agents.halite.expert import economy, goals, maps, matching, reasons, rivals, routes
from agents.halite.expert.parameters import FOUR_PLAYERS, LARGE_MAP, ONE_PLAYER, Parameters
from agents.halite.expert.scratch import BUILD, Scratch, new_scratch
from envs.core.agent import Explanation
from envs.core.kernel import Array, Compiled, Record, kernel, record
from envs.core.kernel.scalars import clamp
from envs.core.rows import Rows
from envs.core.scenario import Scenario
from envs.core.stored import stored_as
from envs.halite.state import CONSTRUCT, FIRST_SHIP, NOBODY, SHIPYARD, SPAWN, STAY, State

_SEAT = record(
    rate=np.float64,  # the moving average of what one ship mines in a turn
    mined=np.float64,  # what the average ship was to mine in the last decision
    turn=np.int32,  # the turn of that decision, counted from 1
    site=np.int32,  # the dropoff that it planned
    last_site=np.int32,  # the one that was planned in the turn before
    sightings=np.int32,  # the number of rival ships that it watched
)


@stored_as("seats habits sightings")
class Memory(NamedTuple):
    """The first two axes of each array are the game and the seat."""

    seats: Array
    """`_SEAT` records."""
    habits: Array
    """The habits of each player, as that seat has learnt them."""
    sightings: Array
    """`rivals.SIGHTING` records. The last one is for the ships that are not watched."""


class ExpertBot(HaliteBot):
    """A fleet that prices time, fuel and collisions in halite, and chooses all its moves at once."""

    Parameters = Parameters

    def __init__(self, scenario: Scenario, /, **settings: Any) -> None:
        by_size = LARGE_MAP if scenario.config.width * scenario.config.height > 32 * 32 else {}
        by_players = {1: ONE_PLAYER, 4: FOUR_PLAYERS}.get(scenario.seats, {})
        super().__init__(scenario, **by_size | by_players | settings)

    def start(self, games: int) -> None:
        super().start(games)
        shape = (games, self.scenario.seats)
        self._scratch = new_scratch(self.scenario.config)
        self.memory = Memory(
            np.zeros(shape, _SEAT),
            np.zeros((*shape, self.scenario.seats, len(rivals.PRIOR))),
            np.zeros((*shape, rivals.WATCHED + 1), rivals.SIGHTING),
        )

    def write_actions(self, sight: State, rows: Rows, actions: Array) -> None:
        _decide(sight, rows.info, self.parameters, self.memory, self._scratch, actions)

    def explain(self, sight: State, rows: Rows, actions: Array) -> list[Explanation]:
        """The scratch arrays hold one fleet's plan, so each fleet decides again, which changes nothing."""
        explanations = []
        firsts = np.flatnonzero(np.diff(rows.game, prepend=-1) | np.diff(rows.player, prepend=-1))
        for first, end in pairwise([*firsts, len(rows)]):
            fleet = rows[first:end]
            explanations += reasons.of_fleet(self._scratch, fleet, self.act(sight, fleet))
        return explanations


@Compiled
def _decide(
    sight: State, rows: Array, parameters: Array, memory: Memory, scratch: Scratch, actions: Array
) -> None:
    """Write an action for each row. The rows of one fleet are adjacent, and share one plan."""
    game = player = -1
    fleet, chosen = scratch.fleet[0], scratch.matching.chosen
    for index, row in enumerate(rows):
        if row.game != game or row.player != player:
            game, player = row.game, row.player
            _plan(sight, game, player, row.new_game, memory, scratch, parameters[game])
        if row.slot == SHIPYARD:
            actions[index] = SPAWN if chosen[fleet.own] == 0 else STAY
        else:
            ship = sight.ships[game, player, row.slot - FIRST_SHIP]
            at = scratch.cells[ship.y * fleet.width + ship.x].ship
            actions[index] = CONSTRUCT if scratch.ships[at].task == BUILD else chosen[at]


@kernel
def _plan(
    sight: State, game: int, player: int, is_new: bool, memory: Memory, scratch: Scratch, params: Record
) -> None:
    rules, bank, fleet = sight.rules[game], sight.players[game, player].bank, scratch.fleet[0]
    seat, habits, sightings = (
        memory.seats[game, player],
        memory.habits[game, player],
        memory.sightings[game, player],
    )
    maps.read_position(sight, game, player, scratch, params)

    turn = sight.games[game].turn + 1
    if is_new or not 0 < seat.turn <= turn:
        _forget(seat, habits, fleet)
    elif seat.turn < turn:  # and not when it is asked again in the same turn
        seat.rate += params.rate_update * (seat.mined - seat.rate)
        seat.last_site = seat.site
        if seat.turn + 1 == turn:
            rivals.learn(sight, game, scratch, habits, sightings[: seat.sightings], params.learning_rate)
    fleet.rate = max(seat.rate, 1.0)
    fleet.ship_worth = economy.ship_worth(fleet, len(scratch.cells), params)
    fleet.salvage = params.salvage * clamp(fleet.turns_left / params.last_trip - 0.2, 0.0, 1.0)

    maps.measure_control(scratch, rules.inspiration_radius, params)
    maps.measure_yields(scratch, rules.inspiration_ships, params)
    seat.sightings = rivals.predict(sight, game, scratch, habits, sightings, params)
    if fleet.rivalry == 1:
        rivals.measure_gifts(scratch, rules.inspiration_radius)
    economy.plan_dropoff(scratch, rules, bank, seat.last_site, params)
    goals.assign_tasks(scratch, params)
    economy.spend(scratch, rules, bank, params)
    routes.measure_ways(scratch, params)
    routes.price_moves(scratch, rules.inspiration_radius, params)
    matching.solve(scratch.matching, fleet.own + 1)

    seat.turn, seat.site, seat.mined = turn, fleet.site, 0.0 if fleet.own else seat.rate
    for index in range(fleet.own):
        if scratch.matching.chosen[index] == STAY:
            seat.mined += scratch.ships[index].gain / fleet.own


@kernel
def _forget(seat: Record, habits: Array, fleet: Record) -> None:
    seat.rate, seat.last_site = 0.8 * fleet.take * fleet.mean, NOBODY
    for owner in range(len(habits)):
        for habit in range(len(rivals.PRIOR)):
            habits[owner, habit] = rivals.PRIOR[habit]
