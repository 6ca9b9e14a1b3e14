"""`rule`: the paper's greedy bot for one ship."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from agents.halite.base import HaliteBot
from agents.halite.reasons import CANNOT_PAY, going_home
from agents.halite.solo.steering import step_towards, wander
from agents.scripted import Search
from envs.core.agent import Explanation
from envs.core.kernel import Array, Compiled, Record, record
from envs.core.rows import Rows
from envs.core.settings import between
from envs.halite.state import STAY, State


class RuleBot(HaliteBot):
    """Mines any cell that holds enough, wanders otherwise, and goes home when nearly full."""

    @dataclass(frozen=True)
    class Parameters:
        return_at: Annotated[int, between(0, 100_000), Search(300, 999)] = 900
        """Go home with more cargo than this."""
        late_return_at: Annotated[int, between(0, 100_000), Search(0, 900)] = 300
        """Late in the game, go home with more cargo than this."""
        late: Annotated[float, between(0, 1), Search(0.7, 1)] = 0.9
        """The share of the turn limit after which it is late."""
        mine_at: Annotated[int, between(0, 100_000), Search(1, 300)] = 100
        """Stay on a cell that holds at least this much."""

    MEMORY = record(returning=np.bool_)

    def write_actions(self, sight: State, rows: Rows, actions: Array) -> None:
        _decide(sight, rows.info, self.parameters, self.memory, actions)

    def explain(self, sight: State, rows: Rows, actions: Array) -> list[Explanation]:
        return [self._reason(sight, row, action) for row, action in zip(rows.info, actions, strict=True)]

    def _reason(self, sight: State, row: Record, action: int) -> Explanation:
        params, ship = self.parameters[row.game], sight.ships[row.game, row.player, row.slot]
        halite = sight.cells["halite"][row.game]
        if self.memory[row.game, row.player].returning:
            rule = f"its cargo passed {params.return_at}, or {params.late_return_at} late in the game"
            return going_home(sight, row, action, rule)
        if (here := halite[ship.y, ship.x]) >= params.mine_at:
            text = f"Mine: this cell holds {here}, and {params.mine_at} is enough."
        elif action == STAY:
            text = CANNOT_PAY
        else:
            text = f"Wander: this cell holds {here}, less than {params.mine_at}."
        return Explanation(text, fields={"worth mining": np.where(halite >= params.mine_at, halite, np.nan)})


@Compiled
def _decide(sight: State, rows: Array, parameters: Array, memories: Array, actions: Array) -> None:
    for index, row in enumerate(rows):
        rules, cells, params = sight.rules[row.game], sight.cells[row.game], parameters[row.game]
        ship, home = sight.ships[row.game, row.player, row.slot], sight.players[row.game, row.player]
        memory = memories[row.game, row.player]
        is_late = sight.games[row.game].turn + 1 > params.late * rules.turn_limit

        if row.first or (ship.x == home.x and ship.y == home.y):
            memory.returning = False
        elif ship.cargo > params.return_at or (is_late and ship.cargo > params.late_return_at):
            memory.returning = True

        if memory.returning:
            actions[index] = step_towards(rules, cells, ship, home.x, home.y, False)
        elif cells[ship.y, ship.x].halite >= params.mine_at:
            actions[index] = STAY
        else:
            actions[index] = wander(rules, cells, ship, row.dice)
