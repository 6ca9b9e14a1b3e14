"""The SVM's examples, from a teacher's games or from official replays, split by whole games."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeAlias

import numpy as np
from rich.progress import Progress

from agents import svm
from envs.core import seeds
from envs.core.agent import Agent
from envs.core.batch import Batch
from envs.core.errors import InputError
from envs.core.game import Sight
from envs.core.kernel import Array
from envs.core.recording import NO_ORDER, Recording
from envs.core.rows import ROW
from envs.core.scenario import Scenario
from train.config.svm import SvmConfig
from train.imitation.recordings import followed_players, is_held_out
from train.imitation.teacher import load_teacher

DEFAULT_TEACHER = "genetic"
HELD_OUT_ROWS = 20_000
_GAMES_AT_ONCE = 256

Decisions: TypeAlias = tuple[int, Sight, Array, Array]
"""One turn of one or more games: its number from 1, the sight, records with each unit's game, player and
slot, and the units' actions. The next turn may overwrite these arrays."""


class ExampleSample:
    """Keeps a uniform sample of at most `size` of the examples that it is offered, in bounded memory."""

    def __init__(self, size: int, rng: np.random.Generator) -> None:
        self.games: list[str] = []
        """The seeds or files that the examples come from."""
        self._size, self._rng = size, rng
        self._parts: list[tuple[Array, Array, Array]] = []
        self._held = 0

    def __len__(self) -> int:
        return min(self._held, self._size)

    def offer(self, features: Array, labels: Array) -> None:
        self._parts.append((self._rng.random(len(labels)), features, labels))
        self._held += len(labels)
        if self._held > 4 * self._size:
            self.draw()

    def draw(self) -> tuple[Array, Array]:
        """Return the features and labels of the sample. At least one example must have been offered."""
        keys, features, labels = map(np.concatenate, zip(*self._parts, strict=True))
        chosen = np.argsort(keys, kind="stable")[: self._size]
        self._parts, self._held = [(keys[chosen], features[chosen], labels[chosen])], len(chosen)
        return self._parts[0][1:]


class Examples:
    """Gathers the `training` and `held_out` examples that a config asks for."""

    def __init__(self, config: SvmConfig, scenario: Scenario, progress: Progress) -> None:
        self.agent_class, self._config = svm.class_for(scenario), config
        shuffling, training, held_out = np.random.default_rng(config.seed).spawn(3)
        self.training = ExampleSample(config.rows, training)
        self.held_out = ExampleSample(HELD_OUT_ROWS, held_out)
        task = progress.add_task("Gathering examples", total=config.games)
        if config.replays is None:
            teacher = load_teacher(DEFAULT_TEACHER if config.teacher is None else config.teacher, scenario)
            all_seeds = seeds.training_seeds(config.seed, config.games)
            for sample in (self.training, self.held_out):
                own = all_seeds[[self._sample_for(game) is sample for game in range(config.games)]]
                sample.games += map(str, own)
                for first in range(0, len(own), _GAMES_AT_ONCE):
                    chunk = own[first : first + _GAMES_AT_ONCE]
                    self._add(sample, _teachers_decisions(scenario, teacher, chunk))
                    progress.advance(task, len(chunk))
        elif replays := scenario.game.replays:
            files = replays.files(config.replays.expanduser())
            shuffled = progress.track([files[at] for at in shuffling.permutation(len(files))], task_id=task)
            followed = islice(followed_players(replays.read, shuffled, config.player), config.games)
            for game, (recording, seat) in enumerate(followed):
                self._sample_for(game).games.append(str(recording.path))
                self._add(self._sample_for(game), _recorded_decisions(recording, seat))
        else:
            raise InputError(f"the scenario {scenario.name!r} reads no replays: give a --teacher")
        if not len(self.training) or len(set(self.agent_class.rotated(*self.training.draw())[1])) < 2:
            raise InputError(f"the first {config.turns} turns show fewer than two different actions to learn")

    def _sample_for(self, game: int) -> ExampleSample:
        return self.held_out if is_held_out(game, self._config.hold_out) else self.training

    def _add(self, sample: ExampleSample, decisions: Iterable[Decisions]) -> None:
        for turn, sight, units, actions in decisions:  # read to the end, where a replay's ranks are checked
            if turn <= self._config.turns and len(units):
                sample.offer(*self.agent_class.examples(sight, units, actions))


def _teachers_decisions(scenario: Scenario, teacher: Agent, game_seeds: Array) -> Iterator[Decisions]:
    """Let a teacher play these seeds side by side."""
    batch = Batch(scenario.seen_by(teacher.options), len(game_seeds), threads=1, autoreset=False)
    rows = batch.reset(game_seeds)[0]
    teacher.start(batch.games)
    unfinished = batch.games
    while unfinished:
        actions = teacher.act(batch.sight, rows)
        if np.shape(actions) != (len(rows),):  # the step checks them too, but only after they are used
            raise InputError(f"the teacher gave actions of shape {np.shape(actions)} for {len(rows)} rows")
        if len(rows):
            turn = int(scenario.engine.turns(batch.state, rows.game[0])) + 1
            yield turn, batch.sight, rows.info, np.asarray(actions)
        rows, _, finished = batch.step(actions)
        unfinished -= len(finished)


def _recorded_decisions(recording: Recording, player: int) -> Iterator[Decisions]:
    """Play a replay again, and follow one of its players."""
    for number, turn in enumerate(recording.turns(), 1):
        slots = np.flatnonzero(turn.orders[player] != NO_ORDER)
        units = np.zeros(len(slots), ROW)
        units["player"], units["slot"] = player, slots
        yield number, turn.sight, units, turn.orders[player, slots].astype(np.int64)
