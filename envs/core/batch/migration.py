"""Brings the batches in older checkpoints up to date."""

import numpy as np

from envs.core.batch.episodes import UNIT
from envs.core.kernel import Array
from envs.core.rows import ROW


def with_new_game(arrays: dict[str, Array]) -> dict[str, Array]:
    """Add the rows' last column, `new_game`, to each snapshot among these arrays that lacks it.

    Such a snapshot also does not record whether a player has acted. Records are cast by position, because
    the stored names of their fields may differ from ours.
    """
    columns = list(ROW.names or ())
    for teams in [name for name in arrays if name.endswith("ledger.players")]:
        prefix = teams.removesuffix("ledger.players")
        if len(arrays[f"{prefix}rows.info"].dtype.names or ()) == len(columns):
            continue
        has_acted = np.asarray(arrays[f"{prefix}ledger.accounts"].astype(UNIT)["has_acted"].any(axis=2))
        arrays[teams] = arrays[teams].astype(UNIT)
        arrays[teams]["has_acted"] = has_acted
        for name in (f"{prefix}rows.info", f"{prefix}closed.info"):
            rows = np.zeros(len(arrays[name]), ROW)
            rows[columns[:-1]] = arrays[name]
            rows["new_game"] = rows["first"] & ~has_acted[rows["game"], rows["player"]]
            arrays[name] = rows
    return arrays
