"""A classifier's examples, drawn from demonstrations and split by whole games."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from agents.svm import SvmAgent
from envs.core.agent import Agent
from envs.core.errors import InputError
from envs.core.kernel import Array
from envs.core.recording import Recording
from envs.core.scenario import Scenario
from train.demonstrations import Decisions, find_player, played, recorded

_GAMES_AT_ONCE = 256
_NAMES_SHOWN = 12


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
        names: set[str] = set()
        seen: set[bytes] = set()
        for file in files:
            recording = read(file)
            names.update(recording.names)
            seat = find_player(recording, player)
            # A copy of a training game must not be held out.
            if seat is not None and recording.digest not in seen:
                sample = self._sample_for(len(seen))
                seen.add(recording.digest)
                sample.games.append(str(file))
                self._take(sample, recorded(recording, seat))
            self.progress(1)
            if len(seen) == games:
                break
        if not seen:
            listed = ", ".join(map(repr, sorted(names)[:_NAMES_SHOWN]))
            more = f" and {len(names) - _NAMES_SHOWN} more" if len(names) > _NAMES_SHOWN else ""
            raise InputError(f"no replay has the player {player!r}; there are {listed}{more}")

    def _sample_for(self, game: int) -> Sample:
        return self.held_out if self.hold_out and game % self.hold_out == 1 else self.training

    def _take(self, sample: Sample, decisions: Iterable[Decisions]) -> None:
        for turn, sight, units, actions in decisions:  # to the end, where a replay's ranks are checked
            if turn <= self.turns and len(units):
                sample.offer(*self.agent.examples(sight, units, actions))
