"""The planner as an agent."""

from collections.abc import Sequence

import numpy as np

from agents.agario.base import AgarioBot
from agents.agario.planner import search
from agents.agario.planner.fields import FIELD_CELLS, MAX_KNOWN_FOOD, paint_fields
from agents.agario.planner.forecast import FIRST_GUESS, MAX_GUESSES, NEVER, PATH_STEP
from agents.agario.planner.parameters import Parameters
from envs.agario.config import FOOD_PERIOD, FOOD_SETS, SET, Config
from envs.agario.orders import CONTROLS
from envs.agario.state import OWN, Sight
from envs.core.agent import Explanation
from envs.core.kernel import Array
from envs.core.rows import Rows
from envs.core.simulator import Simulator


class PlannerBot(AgarioBot):
    """A bot that simulates many plans in every turn and follows the best. Its actions are continuous."""

    Parameters = Parameters

    def start(self, games: int) -> None:
        super().start(games)
        seats, forecasts = self.scenario.seats, FIRST_GUESS + MAX_GUESSES
        self.memory = search.new_memory(games, seats)
        roomy = Config(
            players=seats, ticks=MAX_KNOWN_FOOD * FOOD_PERIOD // (FOOD_SETS * SET)
        )  # for that food
        self._forecasts = Simulator(self.scenario.with_config(roomy), forecasts)
        self._scratch = search.new_scratch()

    def act(self, sight: Sight, rows: Rows) -> Array:
        return self._decide(sight, rows.info, is_new_turn=True)

    def explain(self, sight: Sight, rows: Rows, actions: Array) -> Sequence[Explanation]:
        """Return for each row the paths of all plans, with the chosen one first, and the fields."""
        return [self._explain(sight, rows.info[index : index + 1]) for index in range(len(rows))]

    def _decide(self, sight: Sight, info: Array, is_new_turn: bool) -> Array:
        self.check(sight)
        controls, actions = np.empty((len(info), len(CONTROLS))), np.empty(len(info), np.int64)
        workings = self.memory, self._forecasts.state, self._scratch
        search.decide(sight, info, self.parameters, *workings, is_new_turn, controls, actions)
        return actions if self.settings.numbered else controls

    def _explain(self, sight: Sight, info: Array) -> Explanation:
        self._decide(sight, info, is_new_turn=False)
        game, player, scratch = int(info["game"][0]), int(info["player"][0]), self._scratch
        outcome, counters, bot = scratch.outcome[0], self.memory.counters[game, player], self.parameters[game]
        plan = scratch.plans[outcome.best]
        split = {NEVER: "", 0: ", split now"}.get(plan.split_in, f", split in {plan.split_in} ticks")
        text = (
            f"head for ({plan.x:.0f}, {plan.y:.0f}){split}: worth {plan.worth:.2f}, "
            f"the best of {outcome.plans} plans; {outcome.depth} ticks deep, "
            f"guesses {outcome.guesses + outcome.pursuits}, steps of work shed {outcome.shed}"
        )
        order = [outcome.best, *(index for index in range(outcome.plans) if index != outcome.best)]

        own = sight.own[game, player, : sight.counts[game, player].own]
        probe = np.array([own[own["mass"].argmax()]], OWN)
        danger, corners = np.zeros((2, 2 * FIELD_CELLS, 2 * FIELD_CELLS))
        tracks = self.memory.tracks[game, player, : counters.tracks]
        paint_fields(sight.rules[game], bot, probe, own["mass"].sum(), tracks, danger, corners)
        fields = {
            "danger": (bot.danger_field, danger),
            "corner penalty": (bot.corner_penalty, corners),
            "food potential": (bot.food_field, bot.field_weight * scratch.field),
        }
        return Explanation(
            text,
            fields={name: field for name, (is_on, field) in fields.items() if is_on},
            paths=list(scratch.paths[order, : outcome.depth // PATH_STEP]),
        )
