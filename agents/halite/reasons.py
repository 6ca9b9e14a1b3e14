"""The parts of explanations that several of Halite's bots share."""

import numpy as np

from envs.core.agent import Explanation
from envs.core.kernel import Array, Record
from envs.halite.state import State


def line(ship: Record, x: int, y: int) -> list[Array]:
    """Return the `Explanation.paths` of a ship that heads for a cell."""
    return [np.array([(ship.x, ship.y), (x, y)])]


def going_home(sight: State, row: Record, rule: str) -> Explanation:
    """Explain that a lone ship is going home. `rule` gives the reason."""
    ship, home = sight.ships[row.game, row.player, row.slot], sight.players[row.game, row.player]
    return Explanation(f"Go home with {ship.cargo}: {rule}.", paths=line(ship, home.x, home.y))
