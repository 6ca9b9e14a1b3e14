"""Plays training games and files every row in an `Experience`. All learners that play share it."""

from collections import deque

import numpy as np

from agents.networks import pose
from envs.core import seeds
from envs.core.agent import Agent
from envs.core.batch.snapshot import Snapshot
from envs.core.errors import InputError
from envs.core.kernel import Array
from envs.core.match import Match
from envs.core.rows import Rows
from train.learners.buffers import Experience
from train.runs.checkpoint import State, nested, part

RECENT_GAMES = 256


class Collector:
    """`codes` and `masks` are the rows that await actions, in the pose that the learner sees."""

    def __init__(self, match: Match, capacity: int, standard_pose: bool) -> None:
        self.match = match
        self.experience = Experience(match.scenario, match.games, capacity)
        self.steps = 0
        """Rows acted on."""
        self.recent: deque[tuple[float, float, float, float]] = deque(maxlen=RECENT_GAMES)
        """The score, victory, return and turns of the latest games that the learner played from the start."""
        self._symmetries = pose.symmetries_of(match.scenario.layout) if standard_pose else None
        self._returns = np.zeros(match.games)  # NaN in a game that another player began

    def start(self, seed: int, player: Agent) -> None:
        """Start games on the training seeds of stream `seed`, and let `player` bring each to another turn.

        Games that start together also end together, and the learner would see one phase at a time.
        """
        match, places = self.match, np.arange(self.match.games)
        starts = seeds.training_seeds(seed, match.games, self.steps)  # an extended run gets new games

        def advance(hold: Array) -> int:
            actions, moving = match.rows.mask.argmax(axis=1), ~hold[match.rows.game]
            if moving.any():  # a planner would search anew at each sight of a game that waits
                rows = match.rows[moving]
                chosen = match.checked(player.act(match.sight, rows), len(rows))
                if chosen.ndim > 1:
                    actions = np.zeros((len(moving), chosen.shape[1]))
                actions[moving] = chosen
            return len(match.step(actions, hold)[2])

        player.start(match.games)
        match.reset(starts)
        length = 1
        while not advance(places > 0):
            length += 1
        match.reset(starts)
        head_starts = places * length // match.games
        for step in range(head_starts.max()):
            advance(head_starts <= step)
        self._returns[head_starts > 0] = np.nan
        self._file_rows(match.rows)

    def step(self, actions: Array, labels: Array | None = None) -> None:
        """Play an action in each row. If there are `labels`, they are stored in place of the actions."""
        places = self.experience.places(self.experience.count - len(actions), self.experience.count)
        self.experience.links["action"][places] = actions if labels is None else labels
        if self._symmetries:
            actions = pose.real_actions(self._symmetries, self._turns, actions)
        rows, closed, finished = self.match.step(actions)
        self.steps += len(actions)
        if len(closed):
            self.experience.add(closed, *self._posed(closed)[1:])
            np.add.at(self._returns, closed.game, closed.reward)
        if len(finished):
            returns = self._returns[finished.game] / self.match.scenario.options.reward_scale
            columns = (finished.score, finished.won, returns, finished.turns)
            self.recent.extend(map(tuple, np.column_stack(columns)[~np.isnan(returns)].tolist()))
            self._returns[finished.game] = 0
        self._returns += np.bincount(rows.game, rows.reward, len(self._returns))
        self._file_rows(rows)

    def advice(self, agent: Agent) -> Array:
        """What an agent would do in the waiting rows, in the pose that the learner sees."""
        actions = self.match.checked(agent.act(self.match.sight, self.match.rows) if len(self.codes) else [])
        if actions.ndim > 1:
            raise InputError("the teacher's actions are continuous, and the network learns numbered ones")
        return pose.turned_actions(self._symmetries, self._turns, actions) if self._symmetries else actions

    def scalars(self) -> dict[str, float]:
        if not self.recent:
            return {}
        score, won, total, turns = np.mean(self.recent, axis=0).tolist()
        scalars = {"score/train": score, "rollout/ep_rew_mean": total, "rollout/ep_len_mean": turns}
        return scalars | ({"score/train_win_rate": won} if self.match.opponents else {})

    def state(self) -> State:
        own = {
            "steps": np.array([self.steps]),
            "recent": np.array(self.recent, np.float64).reshape(-1, 4),
            "returns": self._returns,
        }
        return (
            own
            | nested("games", self.match.snapshot().arrays)
            | nested("experience", self.experience.state())
        )

    def restore(self, state: State) -> None:
        self.match.restore(Snapshot(self.match.scenario.spec, part("games", state)))
        self.experience.restore(part("experience", state))
        self.steps, self._returns = int(state["steps"][0]), state["returns"].copy()
        self.recent.extend(map(tuple, state["recent"].tolist()))
        self._turns, self.codes, self.masks = self._posed(self.match.rows)

    def _file_rows(self, rows: Rows) -> None:
        self._turns, self.codes, self.masks = self._posed(rows)
        self.experience.add(rows, self.codes, self.masks)

    def _posed(self, rows: Rows) -> tuple[Array, Array, Array]:
        codes = rows.observation.reshape(len(rows), self.match.scenario.layout.size)
        if not self._symmetries:
            return np.zeros(len(rows), np.int64), codes, rows.mask
        return pose.standard(self._symmetries, codes, rows.mask)
