"""The units of `halite` as agents read them. The shipyard is a unit, but has no entry in `State.ships`."""

from typing import Any

import numpy as np

from envs.core.kernel import Array
from envs.core.rows import ROW, Rows
from envs.halite.state import FIRST_SHIP, NOBODY, SHIP, SHIPYARD, STAY, State

_NO_SHIP = np.zeros((), SHIP)
_NO_SHIP["id"], _NO_SHIP["order"] = NOBODY, STAY


def of_rows(sight: State, rows: Rows) -> Array:
    """Return a copy of each row's ship, as `SHIP` records of shape (rows,).

    A shipyard's record has its x and y, the id `NOBODY`, no cargo and the status `FREE`.
    """
    units, is_yard = _by_unit(sight.ships, rows.game, rows.player, rows.slot), rows.slot == SHIPYARD
    yards = sight.players[rows.game[is_yard], rows.player[is_yard]]
    units["x"][is_yard], units["y"][is_yard] = yards["x"], yards["y"]
    return units


class Ships(np.ndarray):
    """A sight's `ships`, in which `ships[rows.game, rows.player, rows.slot]` gives each row's ship.

    The slots of a table of rows count the shipyard, so this array shifts them by one, and gives a shipyard an
    empty record. That lets agents index it as they do in the other games. Every other index counts ships
    alone, as kernels do.
    """

    def __getitem__(self, key: Any) -> Any:
        ships = np.asarray(self)
        if isinstance(key, tuple) and len(key) == 3 and _is_slot_column(key[2]):
            return _by_unit(ships, *key)
        return ships[key].view(Ships) if isinstance(key, str) else ships[key]

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        """Make the results of NumPy's functions plain arrays or numbers."""
        return array[()] if return_scalar else np.asarray(array)


def _is_slot_column(index: Any) -> bool:
    return isinstance(index, np.ndarray) and index.dtype == ROW["slot"] and index.strides == (ROW.itemsize,)


def _by_unit(ships: Array, games: Any, players: Any, slots: Array) -> Array:
    """`ships` may be one of the records' fields, which is 0 for a shipyard."""
    found = ships[games, players, slots - FIRST_SHIP]
    found[..., slots == SHIPYARD] = _NO_SHIP if found.dtype.names else 0
    return found
