"""The decisions that an environment waits for, as `agents.policy` needs to know them."""

from collections.abc import Sequence
from typing import NamedTuple

from envs.core.batch.base import BaseBatch
from envs.core.kernel import Array
from envs.core.match.sequential_units import SequentialUnits
from envs.core.match.turn_start import TurnStart
from envs.core.rows import Rows


class Pending(NamedTuple):
    """Decisions, with what their observations leave out: the units, their masks and their dice."""

    positions: Array
    """For each decision, the index of its observation among those that the environment returned."""
    shown: Rows
    """The rows that the environment shows."""
    rows: Rows
    """The rows that an agent gets in an evaluation, where all units of a player decide at once."""
    ended: Rows
    """The last rows of the games that wait for their reset."""


class PendingReader:
    """Calling it returns what a batch of one row for each game waits for. The next step overwrites that."""

    def __init__(self, batch: BaseBatch) -> None:
        game, self._batch = batch.scenario.game, batch
        has_one_unit = game.one_unit_each or game.one_mortal_unit_each
        self._turn_start = (
            TurnStart(batch) if isinstance(batch, SequentialUnits) and not has_one_unit else None
        )

    def __call__(self) -> Pending:
        shown, ended = self._batch.rows, self._batch.closed
        if len(ended):
            ended = ended[~self._batch.live[ended.game]]
        return Pending(shown.game, shown, self._turn_start() if self._turn_start else shown, ended)


def joined(games: Sequence[Pending]) -> Pending:
    """Join what several single games wait for, as if they were one batch."""
    columns = list(zip(*games, strict=True))[1:]
    shown, rows, ended = (Rows.joined(tables, range(len(games))) for tables in columns)
    return Pending(shown.game, shown, rows, ended)
