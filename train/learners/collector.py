"""Playing training games, and adding every row to a buffer."""

from collections import deque
from typing import Self

import numpy as np

from agents.networks.pose import Posed
from envs.core import seeds
from envs.core.agent import Agent
from envs.core.batch.snapshot import Snapshot
from envs.core.errors import InputError
from envs.core.kernel import Array
from envs.core.match import Match
from envs.core.rows import Rows
from train.config import SELF
from train.learners.buffer import ExperienceBuffer
from train.learners.learner import Learner
from train.learners.opponent_pool import OpponentPool
from train.runs.checkpoint import State, nested, part

RECENT_GAMES = 256
MAX_BUFFER_BYTES = 16 * 2**30


class Collector:
    """Steps a batch of games. It takes and stores actions in the pose that the network sees.

    Args:
        match: The games, with their opponents.
        capacity: The number of rows in the buffer.
        standard_pose: Whether the network sees observations in their standard pose.
    """

    waiting: Posed
    """The observations and masks of the rows that await actions. They are the last rows in the buffer."""

    def __init__(self, match: Match, capacity: int, standard_pose: bool) -> None:
        self.match, self._standard_pose = match, standard_pose
        self.buffer = ExperienceBuffer(match.scenario, match.games, capacity)
        self.steps = 0
        """The number of rows that have been acted on."""
        self.recent: deque[tuple[float, float, float, float]] = deque(maxlen=RECENT_GAMES)
        """The score, victory, return and turns of the latest games that the learner played from the start."""
        self._returns = np.zeros(match.games)  # NaN in a game that another agent began

    @classmethod
    def for_learner(cls, learner: Learner, capacity: int) -> Self:
        """Set up the games and opponents of a learner's config, with a buffer of `capacity` rows."""
        config, scenario = learner.config, learner.scenario
        if (size := capacity * scenario.layout.size) > MAX_BUFFER_BYTES:
            raise InputError(
                f"{capacity:,} rows need {size >> 30} GiB: the limit is {MAX_BUFFER_BYTES >> 30}"
            )
        pool = OpponentPool(learner, config.pool_size if SELF in config.opponents else 0)
        opponents: list[str | Agent] = [pool if name == SELF else name for name in config.opponents]
        match = Match(scenario, config.games, opponents or None, threads=config.threads)
        return cls(match, capacity, learner.standard_pose)

    def start(self, seed: int, agent: Agent) -> None:
        """Start games on the training seeds of the stream `seed`, and let `agent` give each a head start.

        The head starts are spread evenly over the length of a game. Games that start together also end
        together, so the learner would otherwise see one phase of the game at a time.
        """
        match, games = self.match, np.arange(self.match.games)
        game_seeds = seeds.training_seeds(seed, match.games, self.steps)  # an extended run gets new games

        def advance(hold: Array) -> int:
            actions, moving = match.rows.mask.argmax(axis=1), ~hold[match.rows.game]
            if moving.any():  # a planner would search again each time that it saw a game on hold
                rows = match.rows[moving]
                chosen = match.checked(agent.act(match.sight, rows), len(rows))
                if chosen.ndim > 1:
                    actions = np.zeros((len(moving), chosen.shape[1]))
                actions[moving] = chosen
            return len(match.step(actions, hold)[2])

        agent.start(match.games)
        match.reset(game_seeds)
        length = 1
        while not advance(games > 0):
            length += 1
        match.reset(game_seeds)
        head_starts = games * length // match.games
        for step in range(head_starts.max()):
            advance(head_starts <= step)
        self._returns[head_starts > 0] = np.nan
        self.waiting = self._add(match.rows)

    def step(self, actions: Array, labels: Array | None = None) -> None:
        """Play one action for each waiting row. Any `labels` are stored in place of the actions."""
        indices = self.buffer.indices_from(self.buffer.count - len(actions))
        self.buffer.links["action"][indices] = actions if labels is None else labels
        rows, closed, finished = self.match.step(self.waiting.real_actions(actions))
        self.steps += len(actions)
        if len(closed):
            self._add(closed)
            np.add.at(self._returns, closed.game, closed.reward)
        if len(finished):
            returns = self._returns[finished.game] / self.match.scenario.options.reward_scale
            columns = (finished.score, finished.won, returns, finished.turns)
            self.recent.extend(map(tuple, np.column_stack(columns)[~np.isnan(returns)].tolist()))
            self._returns[finished.game] = 0
        self._returns += np.bincount(rows.game, rows.reward, len(self._returns))
        self.waiting = self._add(rows)

    def actions_of(self, teacher: Agent) -> Array:
        """Return what another agent would do in the waiting rows."""
        match = self.match
        actions = match.checked(teacher.act(match.sight, match.rows) if len(match.rows) else [])
        if actions.ndim > 1:
            raise InputError("the teacher's actions are continuous, and the network learns numbered ones")
        return self.waiting.posed_actions(actions)

    def metrics(self) -> dict[str, float]:
        """Return the means of the recent games, by their TensorBoard tags."""
        if not self.recent:
            return {}
        score, won, total, turns = np.mean(self.recent, axis=0).tolist()
        metrics = {"score/train": score, "rollout/ep_rew_mean": total, "rollout/ep_len_mean": turns}
        return metrics | ({"score/train_win_rate": won} if self.match.opponents else {})

    def state(self) -> State:
        return {
            "steps": np.array([self.steps]),
            "recent": np.array(self.recent, np.float64).reshape(-1, 4),
            "returns": self._returns,
            **nested("games", self.match.snapshot().arrays),
            **nested("experience", self.buffer.state()),
        }

    def restore(self, state: State) -> None:
        self.match.restore(Snapshot(self.match.scenario.spec, part("games", state)))
        self.buffer.restore(part("experience", state))
        self.steps, self._returns = int(state["steps"][0]), state["returns"].copy()
        self.recent.extend(map(tuple, state["recent"].tolist()))
        self.waiting = Posed(self.match.scenario.layout, self.match.rows, self._standard_pose)

    def _add(self, rows: Rows) -> Posed:
        posed = Posed(self.match.scenario.layout, rows, self._standard_pose)
        self.buffer.add(rows, posed)
        return posed
