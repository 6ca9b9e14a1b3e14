"""The expert as an agent."""

from collections.abc import Sequence

import numpy as np

from agents.scripted import CompiledBot
from agents.vindinium.expert import search
from agents.vindinium.expert.parameters import Parameters
from agents.vindinium.expert.routes import new_routes
from envs.core.agent import Explanation
from envs.core.batch.storage import check_memory
from envs.core.errors import InputError
from envs.core.kernel import Array
from envs.core.kernel.arrays import read_only
from envs.core.position.slots import same_shapes
from envs.core.rows import Rows
from envs.core.simulator import Simulator
from envs.vindinium.state import STAY, State, places


class ExpertBot(CompiledBot):
    """A bot that tries plans in rollouts on the simulator. It remembers nothing between turns."""

    Parameters = Parameters

    def start(self, games: int) -> None:
        super().start(games)
        self._simulator = Simulator(self.scenario, 1)
        cells = self._simulator.sight.tiles.shape[1]
        check_memory(games, new_routes(1, cells))
        self._routes, self._scratch = new_routes(games, cells), search.new_scratch(cells)

    def scratch_by_game(self) -> Sequence[object]:
        return [self._routes]

    def write_actions(self, sight: State, rows: Rows, actions: Array) -> None:
        self._decide(sight, rows, actions, traces=False)

    def explain(self, sight: State, rows: Rows, actions: Array) -> list[Explanation]:
        """Return each row's plan and its path, and how far the best plan of each other move lay behind."""
        return [self._explain(sight, rows[index : index + 1]) for index in range(len(rows))]

    def _decide(self, sight: State, rows: Rows, actions: Array, traces: bool) -> int:
        games = self._simulator.state
        if not same_shapes(games, sight):
            raise InputError("the expert was made for other boards: load it with the scenario that it plays")
        workings = self._routes, games, self._scratch
        return search.decide(read_only(sight), rows.info, self.parameters, *workings, traces, actions)

    def _explain(self, sight: State, row: Rows) -> Explanation:
        count, game = self._decide(sight, row, np.empty(1, np.int64), traces=True), int(row.game[0])
        plans, values = self._scratch.plans[:count], np.full(STAY + 1, np.nan)
        np.fmax.at(values, plans["action"], 0.0 - plans["behind"])
        aims = {int(plan["action"]): _aim(sight, game, plan) for plan in plans[::-1]}
        text = f"{aims[plans[0]['action']]}: the best of {count} plans, in {plans['rollouts'].sum()} rollouts"
        path = places(sight, game, self._scratch.path[: self.parameters[game]["rounds"]])
        return Explanation(text, values, "gold less the best plan's", paths=[np.array(path)], notes=aims)


def _aim(sight: State, game: int, plan: Array) -> str:
    if plan["kind"] == search.HUNT:
        return f"hunt hero {plan['goal'] + 1}"
    if plan["kind"] == search.STEP:
        return "wait, and then see" if plan["action"] == STAY else "make this move, and then see"
    (place,) = places(sight, game, [int(plan["goal"])])
    return (
        f"take the mine at {place}" if plan["kind"] == search.TAKE_MINE else f"drink at the tavern at {place}"
    )
