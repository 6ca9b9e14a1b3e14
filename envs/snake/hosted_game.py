"""A server's endless game as spectators see it: in parts, during each of which nobody comes or goes."""

import gzip
from collections.abc import Iterator, Sequence

from envs.core.hosting import Phase, SpectatedGame, forget_oldest
from envs.snake import replay
from envs.snake.state import State

MAX_TICKS, MAX_BYTES = 1000, 4 * 2**20
"""The size of a part, before compression. Its first spectator waits until all of it has been packed."""
LATEST = "board"
"""The name of the page that leads to the latest part."""


class Part(SpectatedGame):
    """Some ticks of the game, kept as the compressed lines of their replay."""

    replay_suffix, sequel = f"{replay.SUFFIX}.gz", LATEST

    def __init__(self, state: State, names: Sequence[str]) -> None:
        self.names, self.phase, rules = list(names), Phase.RUNNING, state.rules[0]
        self._header = replay.Header(replay.FORMAT, int(rules.width), int(rules.height), self.names)
        self.config = self._header.config
        self._lines: list[bytes] = []
        self._unpacked_size = 0

    @property
    def is_full(self) -> bool:
        return len(self._lines) >= MAX_TICKS or self._unpacked_size >= MAX_BYTES

    def add(self, state: State) -> None:
        self._lines.append(gzip.compress(line := replay.position_line(state), 1, mtime=0))
        self.size += len(self._lines[-1])
        self._unpacked_size += len(line)
        self.turn, self.scores = (
            int(state.games[0].tick),
            state.players["score"][0, : len(self.names)].tolist(),
        )

    def states(self) -> Iterator[State | None]:
        for line in self._following(self._lines):
            yield None if line is None else replay.state_of(gzip.decompress(line), self.config)

    def replay(self) -> Iterator[bytes]:
        yield gzip.compress(replay.header_line(self._header), mtime=0)
        yield from self._lines[:]


class Parts:
    """The latest parts of the game."""

    def __init__(self) -> None:
        self.by_name: dict[str, Part] = {}
        self.newest = ""

    def add(self, state: State, names: Sequence[str]) -> None:
        """Add the position after a tick, given the name in each seat up to the last that is taken."""
        part = self.by_name.get(self.newest)
        if part is None or part.is_full or part.names != names:
            self.newest = f"from-tick-{state.games[0].tick}"
            if part:
                part.phase = Phase.OVER
            part = self.by_name[self.newest] = Part(state, names)
            forget_oldest(self.by_name)
        part.add(state)
