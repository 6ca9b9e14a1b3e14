"""The tables that a step of a batch returns: `Rows` of units, and `Results` of finished games.

The kernels that fill them are in `batch/engine_kernels.py`.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from envs.core.kernel import Array, record
from envs.core.stored import stored_as

ROW = record(
    reward=np.float64,
    id=np.int64,
    dice=np.uint64,
    game=np.int32,
    player=np.int32,
    slot=np.int32,
    first=np.bool_,
    terminated=np.bool_,
    truncated=np.bool_,
    new_game=np.bool_,
)
RESULT = record(seed=np.int64, game=np.int32, turns=np.int32, seat=np.int32)


@stored_as("info observation mask")
class RowBuffers(NamedTuple):
    """The arrays into which kernels write `Rows`. Observations are flat here."""

    info: Array
    observation: Array
    mask: Array


@stored_as("info scores ranks")
class ResultBuffers(NamedTuple):
    """The arrays into which kernels write `Results`."""

    info: Array
    scores: Array
    ranks: Array


class Rows:
    """A table with one row for each unit, sorted by game, player and slot.

    Each column is an array whose first axis is the row. The next step overwrites these arrays, so copy
    what you keep. `len(rows)` counts the rows, and `rows[selection]` selects some of them with a slice,
    an array of indices or a boolean mask.
    """

    def __init__(self, info: Array, observation: Array, mask: Array) -> None:
        self.info = info
        """All columns except `observation` and `mask` as one record array, which a kernel can take."""
        self.observation = observation
        """Shape `(rows, *layout.shape)`, in the view's dtype. Multiply by `layout.scale` for a network.

        The shape is `(rows, 0)` for an agent that asks for no view.
        """
        self.mask = mask
        """Which actions are legal: bool, shape `(rows, actions)`."""
        self.reward = info["reward"]
        """The reward that the unit has earned since its previous row: float64."""
        self.game = info["game"]
        """The index of the unit's game in the batch: int32."""
        self.player = info["player"]
        """The seat of the unit's player: int32."""
        self.slot = info["slot"]
        """The unit's index in its player's arrays: int32. A later unit may get the same slot."""
        self.id = info["id"]
        """The unit's id, which its player never reuses within a game: int64."""
        self.dice = info["dice"]
        """64 random bits for this decision: uint64. They depend on the seed, seat, unit and step only."""
        self.first = info["first"]
        """Whether the unit has not acted yet: bool."""
        self.new_game = info["new_game"]
        """Whether no unit of this player has acted in this game yet: bool."""
        self.terminated = info["terminated"]
        """In `closed`, whether the unit died or the game came to its own end: bool."""
        self.truncated = info["truncated"]
        """In `closed`, whether a limit that the unit could not see cut the game off: bool."""

    @classmethod
    def filled(cls, buffers: RowBuffers, count: int, shape: tuple[int, ...]) -> "Rows":
        """Return a view of the first `count` rows of `buffers`, with observations of the given shape."""
        observation = buffers.observation[:count]
        if observation.shape[1]:
            observation = observation.reshape(count, *shape)
        return cls(_read_only(buffers.info[:count]), observation, buffers.mask[:count])

    @classmethod
    def joined(cls, tables: Sequence["Rows"], first_games: Sequence[int]) -> "Rows":
        """Copy the tables of several batches into one, in which their games count from `first_games`."""
        columns = zip(*((rows.info, rows.observation, rows.mask) for rows in tables), strict=True)
        info, observation, mask = map(np.concatenate, columns)
        info = info.astype(ROW)  # concatenating drops a record's padding
        info["game"] += np.repeat(first_games, list(map(len, tables)))
        return cls(info, observation, mask)

    def __len__(self) -> int:
        return len(self.info)

    def __getitem__(self, selection: Array | slice) -> "Rows":
        return Rows(_read_only(self.info[selection]), self.observation[selection], self.mask[selection])

    def take(self, indices: Array) -> "Rows":
        """Return `rows[indices]` in a fraction of its time, since NumPy indexes records field by field."""
        info = _read_only(self.info.take(indices))
        return Rows(info, self.observation.take(indices, axis=0), self.mask.take(indices, axis=0))


def _read_only(info: Array) -> Array:
    """The next step indexes by these columns. And Numba would compile a bot again for a writable array."""
    info.flags.writeable = False
    return info


class Results:
    """A table of the games that have just ended. The next step overwrites these arrays."""

    def __init__(self, info: Array, scores: Array, ranks: Array) -> None:
        self.game = info["game"]
        """The game's index in the batch: int32."""
        self.seed = info["seed"]
        """The seed that the game was started with: int64."""
        self.turns = info["turns"]
        """How many turns were played: int32."""
        self.seat = info["seat"]
        """The learner's seat in a `Match`, and otherwise 0: int32."""
        self.scores = scores
        """Every player's score: int64, shape `(games, seats)`."""
        self.ranks = ranks
        """Every player's rank, where 1 is first: int32, shape `(games, seats)`."""

    @property
    def score(self) -> Array:
        """The score of the player in `seat`."""
        return self.scores[np.arange(len(self)), self.seat]

    @property
    def rank(self) -> Array:
        """The rank of the player in `seat`."""
        return self.ranks[np.arange(len(self)), self.seat]

    @property
    def won(self) -> Array:
        """Whether the player in `seat` came first and tied with nobody."""
        return (self.rank == 1) & ((self.ranks == 1).sum(axis=1) == 1)

    def __len__(self) -> int:
        return len(self.game)


Tables = tuple[Rows, Rows, Results]
"""What a step returns: `rows`, `closed` and `finished`."""
