"""The parts of explanations that several of Halite's bots share."""

import numpy as np

from envs.core.agent import Explanation
from envs.core.kernel import Array, Record
from envs.halite.state import STAY, State

CANNOT_PAY = "Stay: it cannot pay for a move, whose cost it rounds up."
"""Why one of the paper's bots stays although it wants to leave."""


def line(ship: Record, x: int, y: int) -> list[Array]:
    """Return the `Explanation.paths` of a ship that heads for a cell."""
    return [np.array([(ship.x, ship.y), (x, y)])]


def going_home(sight: State, row: Record, action: int, rule: str) -> Explanation:
    """Explain that a lone ship is going home. `rule` gives the reason."""
    ship, home = sight.ships[row.game, row.player, row.slot], sight.players[row.game, row.player]
    text = CANNOT_PAY if action == STAY else f"Go home with {ship.cargo}: {rule}."
    return Explanation(text, paths=line(ship, home.x, home.y))
