"""`genetic`: the paper's parametrised bot for one ship. The defaults are its published genes."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from agents.halite.base import HaliteBot
from agents.halite.reasons import CANNOT_PAY, going_home, line
from agents.halite.solo.steering import step_towards, wander
from agents.scripted import Search
from envs.core.agent import Explanation
from envs.core.grid import distance, wrap
from envs.core.kernel import Array, Compiled, Record, kernel, record
from envs.core.rows import Rows
from envs.core.settings import between
from envs.halite.config import MAX_SIDE, MAX_TURNS
from envs.halite.state import STAY, State

_TURNS_PER_MEAN = 5  # the paper's bot recomputes the map's mean halite only this often
_NO_BUCKET = 1 << 32


class GeneticBot(HaliteBot):
    """Mines until a cell is scarce, heads for the nearest rich one, and goes home when nearly full."""

    @dataclass(frozen=True)
    class Parameters:
        full: Annotated[float, between(0, 1), Search(0.5, 1)] = 0.88
        """Go home with at least this share of a full hold."""
        late_full: Annotated[float, between(0, 1), Search(0.01, 0.7)] = 0.612
        """Late in the game, go home with more than this share."""
        late_buffer: Annotated[int, between(0, MAX_TURNS), Search(9, 15)] = 12
        """It is late once the way home leaves no more than this many turns to spare."""
        scarce_map: Annotated[float, between(0, 100), Search(0.3, 1.5)] = 0.449
        """A cell is scarce, and not worth mining, up to this multiple of the map's mean halite."""
        scarce_local: Annotated[float, between(0, 100), Search(0.3, 1.5)] = 0.437
        """It is also scarce up to this multiple of the mean halite near the ship."""
        local_radius: Annotated[int, between(0, MAX_SIDE), Search(1, 5)] = 2
        """The distance that counts as near."""
        target_margin: Annotated[int, between(0, 100_000), Search(0, 200)] = 179
        """Head for the nearest cell that holds this much more than a scarce one."""
        scan_radius: Annotated[int, between(0, MAX_SIDE), Search(1, 20)] = 17
        """How far to look for that cell before wandering."""

    MEMORY = record(mean_halite=np.float64, returning=np.bool_)

    def write_actions(self, sight: State, rows: Rows, actions: Array) -> None:
        _decide(sight, rows.info, self.parameters, self.memory, actions)

    def explain(self, sight: State, rows: Rows, actions: Array) -> list[Explanation]:
        return [self._reason(sight, row, action) for row, action in zip(rows.info, actions, strict=True)]

    def _reason(self, sight: State, row: Record, action: int) -> Explanation:
        genes, memory = self.parameters[row.game], self.memory[row.game, row.player]
        if memory.returning:
            rule = f"its hold was {genes.full:.0%} full, or {genes.late_full:.0%} late in the game"
            return going_home(sight, row, action, rule)
        cells, ship = sight.cells[row.game], sight.ships[row.game, row.player, row.slot]
        scarce, halite = _scarce(cells, ship, genes, memory), cells["halite"]
        rich = scarce + genes.target_margin
        fields = {"rich enough to head for": np.where(halite >= rich, halite, np.nan)}
        if (here := halite[ship.y, ship.x]) > scarce:
            return Explanation(f"Mine: this cell holds {here}, and up to {scarce} is scarce.", fields=fields)
        if action == STAY:
            return Explanation(
                f"Mine: this cell holds {rich}." if here == rich else CANNOT_PAY, fields=fields
            )
        found, x, y = _nearest_with(cells, ship, rich, genes.scan_radius)
        if not found:
            return Explanation(f"Wander: no cell within {genes.scan_radius} holds {rich}.", fields=fields)
        return Explanation(f"Head for the nearest cell with {rich}.", fields=fields, paths=line(ship, x, y))


@Compiled
def _decide(sight: State, rows: Array, parameters: Array, memories: Array, actions: Array) -> None:
    for index, row in enumerate(rows):
        rules, cells, genes = sight.rules[row.game], sight.cells[row.game], parameters[row.game]
        ship, home = sight.ships[row.game, row.player, row.slot], sight.players[row.game, row.player]
        memory, turn = memories[row.game, row.player], sight.games[row.game].turn + 1

        if row.first or turn % _TURNS_PER_MEAN == 0:
            memory.mean_halite = sight.games[row.game].halite / cells.size

        way_home = distance(ship.x, ship.y, home.x, home.y, rules.width, rules.height)
        is_late = rules.turn_limit - turn <= genes.late_buffer + way_home
        if row.first or way_home == 0:
            memory.returning = False
        elif ship.cargo >= int(genes.full * rules.max_cargo) or (
            is_late and ship.cargo > int(genes.late_full * rules.max_cargo)
        ):
            memory.returning = True

        if memory.returning:
            actions[index] = step_towards(rules, cells, ship, home.x, home.y, True)
            continue
        scarce = _scarce(cells, ship, genes, memory)
        if cells[ship.y, ship.x].halite > scarce:
            actions[index] = STAY
            continue
        found, x, y = _nearest_with(cells, ship, scarce + genes.target_margin, genes.scan_radius)
        if found:
            actions[index] = step_towards(rules, cells, ship, x, y, False)
        else:
            actions[index] = wander(rules, cells, ship, row.dice)


@kernel
def _scarce(cells: Array, ship: Record, genes: Record, memory: Record) -> int:
    """Return the halite up to which a cell is not worth mining."""
    local = _mean_near(cells, ship, genes.local_radius)
    return int(max(genes.scarce_map * memory.mean_halite, genes.scarce_local * local))


@kernel
def _mean_near(cells: Array, ship: Record, radius: int) -> float:
    height, width = cells.shape
    total = 0
    for dy in range(-radius, radius + 1):
        row, reach = cells[wrap(ship.y + dy, height)], radius - abs(dy)
        for dx in range(-reach, reach + 1):
            total += int(row[wrap(ship.x + dx, width)].halite)
    return total / (2 * radius * (radius + 1) + 1)


@kernel
def _nearest_with(cells: Array, ship: Record, amount: int, radius: int) -> tuple[bool, int, int]:
    """Whether a cell within the radius holds this much, and the x and y of the nearest."""
    height, width = cells.shape
    for ring in range(radius + 1):
        first, first_x, first_y = _NO_BUCKET, 0, 0
        for dx in range(ring + 1):
            for y in (int(ship.y) + ring - dx, int(ship.y) - ring + dx):
                row = cells[wrap(y, height)]
                for x in (int(ship.x) + dx, int(ship.x) - dx):
                    if row[wrap(x, width)].halite >= amount and _bucket(x, y, ring) < first:
                        first, first_x, first_y = _bucket(x, y, ring), x, y
        if first != _NO_BUCKET:
            return True, wrap(first_x, width), wrap(first_y, height)
    return False, 0, 0


@kernel
def _bucket(x: int, y: int, ring: int) -> int:
    """Order equally near cells as the paper's bot does: by their bucket in a Java hash set."""
    buckets = 16
    while 4 * ring > buckets * 3 // 4:
        buckets *= 2
    code = (31 * x + y) & 0xFFFFFFFF
    return (code ^ (code >> 16)) & (buckets - 1)
