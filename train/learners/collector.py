"""Playing training games, and adding every row to a buffer."""

from collections import deque
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from typing import Self

import numpy as np
from torch import Tensor

import agents
from agents.networks import memory
from agents.networks.pose import Posed
from envs.core import seeds
from envs.core.agent import Agent
from envs.core.batch import Batch
from envs.core.batch.snapshot import Snapshot
from envs.core.errors import InputError
from envs.core.kernel import Array
from envs.core.match import Match
from envs.core.match.opponents import DEFAULT
from envs.core.rows import Results, Rows
from envs.core.scenario import Scenario
from train.config import SELF
from train.learners.buffer import ExperienceBuffer
from train.learners.group import ALONE, Group
from train.learners.head_start import give_head_starts
from train.learners.learner import Learner
from train.learners.opponent_pool import OpponentPool
from train.runs.checkpoint import State, nested, part

RECENT_GAMES = 256
MAX_BUFFER_BYTES = 16 * 2**30


class Collector:
    """Steps a batch of games. It takes and stores actions in the pose that the network sees.

    Args:
        match: The games: a `Match` with its opponents, or a `Batch` if the learner plays every seat.
        capacity: The number of rows in the buffer.
        standard_pose: Whether the network sees observations in their standard pose.
        others: More games, with other settings but the same view. They are numbered after those of `match`.
        remembers: Whether to keep a recurrent network's memory of each unit, and store it with each row.
    """

    rows: Rows
    """The rows that await actions. They are the last rows in the buffer."""
    waiting: Posed
    """Their observations and masks, as the network sees them."""

    def __init__(
        self,
        match: Batch,
        capacity: int,
        standard_pose: bool,
        others: Sequence[Batch] = (),
        remembers: bool = False,
    ) -> None:
        self.match, self.matches, self._standard_pose = match, [match, *others], standard_pose
        *self._first_games, games = accumulate((each.games for each in self.matches), initial=0)
        seats = max(each.scenario.seats for each in self.matches)
        self.buffer = ExperienceBuffer(match.scenario, (games, seats), capacity, memory.WIDTH * remembers)
        self.steps = 0
        """The number of rows that have been acted on."""
        self.recent: deque[tuple[float, float, float, float]] = deque(maxlen=RECENT_GAMES)
        """The score, victory, return and turns of the latest games that the learner played from the start."""
        self._returns = np.zeros(games)  # NaN in a game that another agent began
        self._memories = memory.new_memories(games, seats, np.float32) if remembers else None

    @classmethod
    def for_learner(cls, learner: Learner, capacity: int) -> Self:
        """Set up this process's share of a learner's games, and of a buffer of `capacity` rows."""
        config, mixed, capacity = learner.config, learner.scenarios, max(2, learner.group.share(capacity))
        if (size := capacity * learner.scenario.layout.size) > MAX_BUFFER_BYTES:
            raise InputError(
                f"{capacity:,} rows need {size >> 30} GiB: the limit is {MAX_BUFFER_BYTES >> 30}"
            )
        parts, own = [*mixed] * config.matches, learner.group.share(config.games)
        games = [len(range(index, own, len(parts))) for index in range(len(parts))]
        matches = [_new_games(learner, *pair) for pair in zip(parts, games, strict=True)]
        return cls(matches[0], capacity, learner.standard_pose, matches[1:], learner.network.is_recurrent)

    def start(self, seed: int, agent: Agent | None = None, group: Group = ALONE) -> None:
        """Start games on the training seeds of the stream `seed`, with head starts by `agent` or `rule`."""
        games_in_all, steps = group.gathered([len(self._returns), self.steps]).sum(0).astype(int).tolist()
        # An extended run gets new seeds.
        game_seeds = seeds.training_seeds(seed, games_in_all, steps)[group.index :: group.size]
        for match, first in zip(self.matches, self._first_games, strict=True):
            games, player = slice(first, first + match.games), agent or agents.load(DEFAULT, match.scenario)
            self._returns[games][give_head_starts(match, game_seeds[games], player) > 0] = np.nan
        self.rows = self._joined([match.rows for match in self.matches])
        self.waiting = self._add(self.rows)

    @property
    def spans(self) -> list[slice]:
        """Which of the waiting rows belong to each match."""
        return [
            slice(*ends) for ends in pairwise([0, *accumulate(len(match.rows) for match in self.matches)])
        ]

    def step(self, actions: Array, labels: Array | None = None) -> None:
        """Play one action for each waiting row. Any `labels` are stored in place of the actions."""
        self.step_each([actions[span] for span in self.spans], labels)

    def step_each(self, actions: Iterable[Array], labels: Array | None = None) -> None:
        """Like `step`, with an array for each match. Each is played before the next is asked for."""
        indices, tables = self.buffer.indices_from(self.buffer.count - len(self.rows)), []
        for match, span, chosen in zip(self.matches, self.spans, actions, strict=True):
            self.buffer.links["action"][indices[span]] = chosen if labels is None else labels[span]
            tables.append(match.step(self.waiting.real_actions(chosen, span)))
        self.steps += len(indices)
        rows, closed, finished = zip(*tables, strict=True)
        if any(closed):
            self._add(ended := self._joined(closed))
            np.add.at(self._returns, ended.game, ended.reward)
        for results, first in zip(finished, self._first_games, strict=True):
            if len(results):
                self._note(results, first + results.game)
        self.rows = self._joined(rows)
        self._returns += np.bincount(self.rows.game, self.rows.reward, len(self._returns))
        self.waiting = self._add(self.rows)

    def predict(self, learner: Learner) -> tuple[Tensor, Tensor]:
        """Return the network's unmasked logits and values for the waiting rows, and keep its new memory."""
        observations, waiting = learner.tensor(self.waiting.observations), len(self.rows)
        indices = self.buffer.indices_from(self.buffer.count - waiting)
        return self.predict_rows(learner, observations, indices, slice(0, waiting))

    def predict_rows(
        self, learner: Learner, observations: Tensor, indices: Array, span: slice
    ) -> tuple[Tensor, Tensor]:
        """Like `predict`, for the buffer's rows at these indices, which end with a span of waiting rows."""
        recall = (
            None if self._memories is None else memory.Recall(learner.tensor(self.buffer.memories[indices]))
        )
        with learner.no_grad():
            outputs = learner.network(observations, recall)
        if recall and self._memories is not None:
            new = recall.memories[len(indices) - (span.stop - span.start) :].cpu().numpy()
            self._memories = memory.remembered(self._memories, self.rows[span], new)
        return outputs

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
        return metrics | ({"score/train_win_rate": won} if opponents_in(self.match) else {})

    def state(self) -> State:
        state = {
            "steps": np.array([self.steps]),
            "recent": np.array(self.recent, np.float64).reshape(-1, 4),
            "returns": self._returns,
            **nested("experience", self.buffer.state()),
        }
        for index, match in enumerate(self.matches):
            state |= nested(f"games{index or ''}", match.snapshot().arrays)
        return state if self._memories is None else state | {"memories": self._memories}

    def restore(self, state: State) -> None:
        for index, match in enumerate(self.matches):
            match.restore(Snapshot(match.scenario.spec, part(f"games{index or ''}", state)))
        self.buffer.restore(part("experience", state))
        self.steps, self._returns = int(state["steps"][0]), state["returns"].copy()
        self.recent.extend(map(tuple, state["recent"].tolist()))
        if self._memories is not None:
            self._memories = state["memories"].copy()
        self.rows = self._joined([match.rows for match in self.matches])
        self.waiting = Posed(self.match.scenario.layout, self.rows, self._standard_pose)

    def _joined(self, tables: Sequence[Rows]) -> Rows:
        """Make one table of those of all matches."""
        return tables[0] if len(tables) == 1 else Rows.joined(tables, self._first_games)

    def _add(self, rows: Rows) -> Posed:
        posed = Posed(self.match.scenario.layout, rows, self._standard_pose)
        self.buffer.add(
            rows, posed, None if self._memories is None else memory.recalled(self._memories, rows)
        )
        return posed

    def _note(self, results: Results, games: Array) -> None:
        seats = 1 if isinstance(self.match, Match) else results.scores.shape[1]
        returns = self._returns[games] / (seats * self.match.scenario.options.reward_scale)
        columns = (results.score, results.won, returns, results.turns)
        self.recent.extend(map(tuple, np.column_stack(columns)[~np.isnan(returns)].tolist()))
        self._returns[games] = 0


def opponents_in(games: Batch) -> list[Agent]:
    return games.opponents if isinstance(games, Match) else []


def _new_games(learner: Learner, scenario: Scenario, games: int) -> Batch:
    config = learner.config
    if SELF in config.opponents and not config.pool_size:
        if set(config.opponents) != {SELF}:
            raise InputError("--pool-size 0 gives the network every seat, so --opponents must be self alone")
        return Batch(scenario, games, threads=config.threads)
    pool = OpponentPool(learner, scenario, config.pool_size if SELF in config.opponents else 0)
    opponents: list[str | Agent] = [pool if name == SELF else name for name in config.opponents]
    return Match(scenario, games, opponents or None, threads=config.threads)
