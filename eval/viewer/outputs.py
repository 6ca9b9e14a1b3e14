"""The files that can be made of a game, by suffix."""

import os
import sys
import webbrowser
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Annotated, TypeAlias

from agents.store.atomic import write_atomically
from envs.core.errors import InputError
from envs.core.game import State
from envs.core.recording import Recording
from envs.core.scenario import Scenario
from envs.core.settings import between, check
from envs.core.wire import Failure
from eval.cli import folders
from eval.games import faults
from eval.viewer import page, video
from eval.viewer.playback import Playback
from eval.viewer.replay import SUFFIX, Replay

PAGE = ".html"

Progress: TypeAlias = Callable[[int], None] | None


@dataclass(frozen=True)
class OutputOptions:
    turn: int | None = None
    """Where the page opens."""
    megabytes: float = page.MEGABYTES
    fog: int | None = None
    """The seat through whose eyes a video shows the game."""
    overwrite: bool = False


class OwnGame:
    """A game that has yet to be played, with `observe`. Its page is made as it is played."""

    def __init__(self, playback: Playback) -> None:
        self.scenario, self._playback = playback.scenario, playback
        self.names = [player.name for player in playback.players]

    @property
    def is_played(self) -> bool:
        """Whether it only repeats a replay."""
        return self._playback.script is not None

    @property
    def replay(self) -> Replay:
        return self._playback.script or self._playback.finish()

    def page(self, settings: OutputOptions, progress: Progress) -> str:
        return page.of_game(
            self._playback, turn=settings.turn, megabytes=settings.megabytes, progress=progress
        )

    def states(self) -> tuple[Iterator[State], int]:
        replay = self.replay
        return Playback.of(replay).states(), replay.steps

    def standings(self) -> Iterator[tuple[str, int, int]]:
        replay = self.replay
        return zip(self.names, replay.scores, replay.ranks, strict=True)

    def faults(self) -> list[Failure]:
        """Those of contest bots."""
        return faults.take(desk.player.agent for desk in self._playback.desks if desk.player.agent)


class OfficialGame:
    """A game that a contest's own engine recorded."""

    def __init__(self, scenario: Scenario, recording: Recording) -> None:
        self.scenario, self._recording, self.names = scenario, recording, recording.names

    def page(self, settings: OutputOptions, progress: Progress) -> str:
        return page.of_recording(self.scenario, self._recording, turn=settings.turn)

    def states(self) -> tuple[Iterator[State], int]:
        return self._recording.states(), sum(1 for _ in self._recording.states()) - 1

    def standings(self) -> Iterator[tuple[str, int, int]]:
        return zip(self.names, self._recording.scores, self._recording.ranks, strict=True)

    def faults(self) -> list[Failure]:
        return []


ShownGame: TypeAlias = OwnGame | OfficialGame


def write(
    show: ShownGame,
    files: Sequence[Path],
    settings: OutputOptions = OutputOptions(),
    progress: Progress = None,
) -> list[Path]:
    """Write these files, or without any the page and our replay in a new folder, and return their paths."""
    check_suffixes(show.scenario, files, is_ours=isinstance(show, OwnGame))
    check_free(files, settings.overwrite)
    check_fog(show.scenario, settings.fog)
    with ExitStack() as stack:
        if not files:
            folder = stack.enter_context(folders.claim(None, f"watch-{show.scenario.name}"))
            files = [folder / f"game{suffix}" for suffix in (PAGE, SUFFIX)[: 1 + isinstance(show, OwnGame)]]
        # Replays go first, so that a picture that fails loses no game. But a new game is played for its page.
        is_played = isinstance(show, OwnGame) and show.is_played
        order = {PAGE: 1 if is_played else -1} | dict.fromkeys(video.MAX_FRAMES, 2)
        html = cache(lambda: show.page(settings, progress).encode(errors="replace"))
        for file in sorted(files, key=lambda file: order.get(file.suffix.lower(), 0)):
            content = html() if file.suffix.lower() == PAGE else _content(show, file, settings)
            file.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(file, content)
    return list(files)


def check_suffixes(scenario: Scenario, files: Sequence[Path], is_ours: bool = True) -> None:
    known = [PAGE, *video.MAX_FRAMES]
    if is_ours:
        known += [SUFFIX, *([scenario.game.export.suffix] if scenario.game.export else [])]
    for file in files:
        if file.suffix.lower() not in known:
            raise InputError(f"{file}: the name must end in one of {', '.join(known)}")


def check_fog(scenario: Scenario, fog: int | None) -> None:
    if fog is not None:
        check("fog", fog, Annotated[int, between(0, scenario.seats - 1)])


def check_free(files: Sequence[Path], overwrite: bool) -> None:
    for file in files:
        if file.is_dir():
            raise InputError(f"{file} is a folder: name a file")
        if not overwrite and file.exists() and file.stat().st_size:
            raise InputError(f"{file} exists: choose another name, or add --overwrite")


def open_in_browser(path: Path) -> None:
    """Without a display, `webbrowser` would start a text browser in the terminal."""
    if sys.platform in ("darwin", "win32") or {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & os.environ.keys():
        webbrowser.open(path.resolve().as_uri())


def _content(show: ShownGame, file: Path, settings: OutputOptions) -> bytes:
    game, suffix = show.scenario.game, file.suffix.lower()
    if suffix in video.MAX_FRAMES:
        states, steps = show.states()
        frames = video.frames(game, states, show.names, steps, video.MAX_FRAMES[suffix], fog=settings.fog)
        return video.encoded(suffix, frames)
    assert isinstance(show, OwnGame)
    if suffix == SUFFIX:
        return show.replay.encoded()
    assert game.export is not None
    return game.export.write(show.scenario.config, show.replay.seed, show.names, show.states()[0])
