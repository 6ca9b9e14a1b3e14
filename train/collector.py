"""Plays training games and files every row in an `Experience`. DQN and PPO share it."""

from collections import deque

import numpy as np

from agents import pose
from envs.core import seeds
from envs.core.batch import Batch
from envs.core.kernel import Array
from envs.core.snapshot import Snapshot
from envs.core.tables import Rows
from train.experience import Experience
from train.sampling import draw
from train.state import State, nested, part

RECENT_GAMES = 256


class Collector:
    """`codes` and `masks` are the rows that await actions, in the pose that the learner sees."""

    def __init__(self, batch: Batch, seed: int, capacity: int, standard_pose: bool) -> None:
        self.batch = batch
        self.experience = Experience(batch.scenario, batch.games, capacity)
        self.steps = 0
        """Rows acted on."""
        self.recent: deque[tuple[float, float, float]] = deque(maxlen=RECENT_GAMES)
        """The score, return and length of the latest games."""
        self._symmetries = pose.symmetries_of(batch.scenario.layout) if standard_pose else None
        self._returns = np.zeros(batch.games)
        self._spread_out(seed)
        self._file_rows(batch.rows)

    def step(self, actions: Array) -> None:
        self.experience.links["action"][self._places] = actions
        if self._symmetries:
            actions = pose.real_actions(self._symmetries, self._turns, actions)
        rows, closed, finished = self.batch.step(actions)
        self.steps += len(actions)
        if len(closed):
            self.experience.add(closed, *self._posed(closed)[1:])
            np.add.at(self._returns, closed.game, closed.reward)
        if len(finished):
            columns = (finished.scores[:, 0], self._returns[finished.game], finished.turns)
            self.recent.extend(zip(*(column.tolist() for column in columns), strict=True))
            self._returns[finished.game] = 0
        self._returns += np.bincount(rows.game, rows.reward, len(self._returns))
        self._file_rows(rows)

    def state(self) -> State:
        own = {
            "steps": np.array([self.steps]),
            "recent": np.array(self.recent, np.float64).reshape(-1, 3),
            "returns": self._returns,
            "places": self._places,
        }
        return (
            own
            | nested("games", self.batch.snapshot().arrays)
            | nested("experience", self.experience.state())
        )

    def restore(self, state: State) -> None:
        self.batch.restore(Snapshot(self.batch.scenario.spec, part("games", state)))
        self.experience.restore(part("experience", state))
        self.steps, self._returns, self._places = (
            int(state["steps"][0]),
            state["returns"].copy(),
            state["places"],
        )
        self.recent.clear()
        self.recent.extend(map(tuple, state["recent"].tolist()))
        self._turns, self.codes, self.masks = self._posed(self.batch.rows)

    def _spread_out(self, seed: int) -> None:
        """Bring the games to different turns by random play.

        Games that start together also end together, and the learner would see one phase at a time.
        """
        batch, rng = self.batch, np.random.default_rng(seed)
        starts = seeds.training_seeds(seed, batch.games)
        batch.reset(starts)
        length = 1
        while not len(batch.step(draw(batch.rows.mask, rng), np.arange(batch.games) > 0)[2]):
            length += 1
        batch.reset(starts)
        head_starts = np.arange(batch.games) * length // batch.games
        for step in range(head_starts.max()):
            batch.step(draw(batch.rows.mask, rng), head_starts <= step)

    def _file_rows(self, rows: Rows) -> None:
        self._turns, self.codes, self.masks = self._posed(rows)
        self._places = self.experience.add(rows, self.codes, self.masks)

    def _posed(self, rows: Rows) -> tuple[Array, Array, Array]:
        codes = rows.observation.reshape(len(rows), self.batch.scenario.layout.size)
        if not self._symmetries:
            return np.zeros(len(rows), np.int64), codes, rows.mask
        turns = pose.standard_turns(self._symmetries, codes)
        return turns, *pose.turn(self._symmetries, turns, codes, rows.mask)
