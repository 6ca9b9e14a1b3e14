"""The class of the bot `expert`, and the steps in which it plans a turn."""

from agents.ants.base import AntsBot
from agents.ants.expert import food, fronts, hills, maps, reasons, scouts, squads, traffic
from agents.ants.expert.memory import SEEN, Memory, forget, new_memory, remember
from agents.ants.expert.parameters import ExpertParameters
from agents.ants.expert.plan import ANT_AT, NONE, Plan, new_plan
from envs.ants.state import Sight
from envs.core.agent import Explanation
from envs.core.kernel import Array, Compiled, Record, kernel
from envs.core.rows import Rows


class ExpertBot(AntsBot):
    """Gathers and scouts with few ants, sends the others to the fronts, and searches each battle."""

    Parameters = ExpertParameters

    def _allocate(self) -> None:
        players, rows, columns, attackradius2 = self._size
        self.memory = new_memory(len(self.parameters), players, rows * columns)
        self._plan = new_plan(rows, columns, attackradius2)

    def _decide(self, sight: Sight, rows: Rows, actions: Array) -> None:
        _decide(sight, rows.info, self.parameters, self.memory, self._plan, actions)

    def _reasons(self, game: int, player: int, ants: Array) -> list[Explanation]:
        return reasons.of_ants(self._plan, self.memory.cells[game, player, SEEN], ants)


@Compiled
def _decide(sight: Sight, rows: Array, parameters: Array, memory: Memory, plan: Plan, actions: Array) -> None:
    """Plan once for each player in `rows`, and then look up the order of each row's ant."""
    game = player = NONE
    for index, row in enumerate(rows):
        if row.game != game or row.player != player:
            game, player = row.game, row.player
            turn = sight.colonies[game, player].turn
            if row.new_game or turn == 0 or turn < memory.turns[game, player]:
                forget(memory, game, player)
            _plan(sight, memory, plan, game, player, parameters[game])
        ant = sight.ants[game, player, row.slot]
        actions[index] = plan.ants[plan.planes[ANT_AT, ant.y * sight.rules[game].cols + ant.x]].order


@kernel
def _plan(sight: Sight, memory: Memory, plan: Plan, game: int, player: int, bot: Record) -> None:
    """Decide the orders of all of one player's ants. Planning a turn again changes nothing."""
    colony, cells = sight.colonies[game, player], memory.cells[game, player]
    if memory.turns[game, player] != colony.turn:
        memory.turns[game, player] = colony.turn
        remember(sight, plan, cells, game, player)
    maps.measure_map(sight, plan, game, player)
    maps.list_ants(plan, sight.layers[game, player], cells, bot)
    fronts.find(plan, bot)

    hills.guard(plan, bot)
    hills.raid_near(plan, bot)
    hills.post_sentries(plan, sight.known_hills[game, player, : colony.hills], bot)
    food.fetch(plan, bot)
    scouts.scout(plan, cells, bot)
    fronts.reinforce(plan, cells, bot)

    traffic.keep_hills_free(plan)
    squads.fight(plan, bot)
    traffic.resolve(plan)
    scouts.note_scouts(plan, cells)
