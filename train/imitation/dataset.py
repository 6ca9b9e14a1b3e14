"""A classifier's examples, drawn from demonstrations and split by whole games."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import numpy as np

from agents.svm import SvmAgent
from envs.core.agent import Agent
from envs.core.kernel import Array
from envs.core.recording import Recording
from envs.core.scenario import Scenario
from train.imitation.demonstrations import Decisions, followed, is_held_out, played, recorded

_GAMES_AT_ONCE = 256


class Sample:
    """A uniform draw of at most `size` of the examples that it is offered, in bounded memory."""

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
        """The features and labels so far. At least one example must have been offered."""
        lots, features, labels = map(np.concatenate, zip(*self._parts, strict=True))
        chosen = np.argsort(lots, kind="stable")[: self._size]
        self._parts, self._held = [(lots[chosen], features[chosen], labels[chosen])], len(chosen)
        return self._parts[0][1:]


@dataclass
class Examples:
    agent: type[SvmAgent]
    training: Sample
    held_out: Sample
    turns: int
    """Later turns are passed over."""
    hold_out: int
    """One game in this many is held out, beginning with the second; none with 0."""
    progress: Callable[[int], None] = field(default=lambda games: None)
    """Told of each number of games that are done."""

    def play(self, scenario: Scenario, teacher: Agent, seeds: Array) -> None:
        for sample in (self.training, self.held_out):
            own = seeds[[self._sample_for(game) is sample for game in range(len(seeds))]]
            sample.games += map(str, own)
            for first in range(0, len(own), _GAMES_AT_ONCE):
                chunk = own[first : first + _GAMES_AT_ONCE]
                self._take(sample, played(scenario, teacher, chunk))
                self.progress(len(chunk))

    def read(
        self, read: Callable[[Path], Recording], files: Sequence[Path], player: str | None, games: int
    ) -> None:
        """Follow `player`, or the winners, through the first `games` different replays that have it."""
        for game, (recording, seat) in enumerate(islice(followed(read, self._counted(files), player), games)):
            sample = self._sample_for(game)
            sample.games.append(str(recording.path))
            self._take(sample, recorded(recording, seat))

    def _counted(self, files: Sequence[Path]) -> Iterator[Path]:
        for file in files:
            self.progress(1)
            yield file

    def _sample_for(self, game: int) -> Sample:
        return self.held_out if is_held_out(game, self.hold_out) else self.training

    def _take(self, sample: Sample, decisions: Iterable[Decisions]) -> None:
        for turn, sight, units, actions in decisions:  # to the end, where a replay's ranks are checked
            if turn <= self.turns and len(units):
                sample.offer(*self.agent.examples(sight, units, actions))
