"""The three tables that a batch step fills."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from envs.core.kernel import Array, record
from envs.core.scenario import Scenario
from envs.core.stored import stored_as

TABLES = ("rows", "closed", "finished")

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
    info: Array
    observation: Array
    mask: Array


@stored_as("info scores ranks")
class ResultBuffers(NamedTuple):
    info: Array
    scores: Array
    ranks: Array


def new_row_buffers(scenario: Scenario, rows: int, frame_size: int) -> RowBuffers:
    return RowBuffers(
        np.zeros(rows, ROW),
        np.zeros((rows, frame_size * scenario.options.frames), scenario.layout.dtype),
        np.zeros((rows, len(scenario.game.actions)), np.bool_),
    )


def new_result_buffers(games: int, seats: int) -> ResultBuffers:
    return ResultBuffers(
        np.zeros(games, RESULT), np.zeros((games, seats), np.int64), np.zeros((games, seats), np.int32)
    )


class Rows:
    """Units in (game, player, slot) order. The next step overwrites these arrays."""

    def __init__(self, info: Array, observation: Array, mask: Array) -> None:
        self.info = info
        """The columns from `reward` on as one record array, for kernels."""
        self.observation = observation
        """The view's compact codes."""
        self.mask = mask
        """Which actions are legal."""
        self.reward = info["reward"]
        """The reward since the unit's last row."""
        self.game = info["game"]
        self.player = info["player"]
        self.slot = info["slot"]
        self.id = info["id"]
        """Never reused within a game."""
        self.dice = info["dice"]
        """64 random bits for this decision, fixed by the seed, the seat, the unit and the step."""
        self.first = info["first"]
        """Whether the unit has yet to act for the first time."""
        self.new_game = info["new_game"]
        """Whether its player has yet to act for the first time in this game."""
        self.terminated = info["terminated"]
        self.truncated = info["truncated"]

    @classmethod
    def filled(cls, buffers: RowBuffers, count: int, shape: tuple[int, ...]) -> "Rows":
        """A view of the first rows of some buffers, whose observations have this shape or are left out."""
        info, observation = buffers.info[:count], buffers.observation[:count]
        info.flags.writeable = False  # agents and the next step index by these columns
        if observation.shape[1]:
            observation = observation.reshape(count, *shape)
        return cls(info, observation, buffers.mask[:count])

    def __len__(self) -> int:
        return len(self.info)

    def __getitem__(self, selection: Array | slice) -> "Rows":
        return Rows(self.info[selection], self.observation[selection], self.mask[selection])


def views_by_length(buffers: RowBuffers, shape: tuple[int, ...]) -> Callable[[int], Rows]:
    """`Rows.filled` that keeps its latest views: making one takes as long as stepping a hundred rows."""
    return lru_cache(256)(partial(Rows.filled, buffers, shape=shape))


class Results:
    """The games that have just ended. The next step overwrites these arrays."""

    def __init__(self, info: Array, scores: Array, ranks: Array) -> None:
        self.game = info["game"]
        self.seed = info["seed"]
        self.turns = info["turns"]
        self.seat = info["seat"]
        """The learner's in a `Match`, and otherwise 0."""
        self.scores = scores
        """By game and seat."""
        self.ranks = ranks
        """By game and seat; 1 is first."""

    @property
    def score(self) -> Array:
        """The score in `seat`."""
        return self.scores[np.arange(len(self)), self.seat]

    @property
    def rank(self) -> Array:
        return self.ranks[np.arange(len(self)), self.seat]

    @property
    def won(self) -> Array:
        """Whether `seat` has a sole first place."""
        return (self.rank == 1) & ((self.ranks == 1).sum(axis=1) == 1)

    def __len__(self) -> int:
        return len(self.game)
