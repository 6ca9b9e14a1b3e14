"""Write a game as a page, a video, our replay or a contest's replay. A file's suffix chooses which."""

import os
import sys
import webbrowser
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Annotated

from agents.store.atomic import write_atomically
from envs.core.errors import InputError
from envs.core.scenario import Scenario
from envs.core.settings import between, check
from eval.cli import folders
from eval.viewer import page, video
from eval.viewer.games import OfficialGame, OwnGame
from eval.viewer.replay import SUFFIX, Replay

PAGE = ".html"


@dataclass(frozen=True)
class OutputOptions:
    """How a game's files are made."""

    turn: int | None = None
    """The turn at which the page opens."""
    megabytes: float = page.MEGABYTES
    """The size that the page is kept within."""
    fog: int | None = None
    """The seat through whose eyes a video shows the game."""
    overwrite: bool = False
    """Whether to replace files that exist."""


def write(
    game: OwnGame | OfficialGame,
    files: Sequence[Path],
    options: OutputOptions = OutputOptions(),
    progress: page.Progress = None,
) -> list[Path]:
    """Write a game's files, each in the format that its suffix names.

    Args:
        game: The game.
        files: The files to write. Without any, the page and our replay go into a new folder under `runs/`.
        options: How to make them.
        progress: Called with each turn's number while the page is made.

    Returns:
        The paths that were written.
    """
    is_own = isinstance(game, OwnGame)
    check_formats(game.scenario, files, options.fog, is_own)
    check_free(files, options.overwrite)
    with ExitStack() as stack:
        if not files:
            folder = stack.enter_context(folders.claim(None, f"watch-{game.scenario.name}"))
            files = [folder / f"game{suffix}" for suffix in ([PAGE, SUFFIX] if is_own else [PAGE])]
        # Replays go first, so that a picture that fails loses no game. But a new game is played for its page.
        order = {PAGE: -1 if game.is_new else 1} | dict.fromkeys(video.MAX_FRAMES, 2)
        html = cache(lambda: game.page(options.turn, options.megabytes, progress).encode(errors="replace"))
        for file in sorted(files, key=lambda file: order.get(file.suffix.lower(), 0)):
            suffix = file.suffix.lower()
            content = html() if suffix == PAGE else _video_or_replay(game, suffix, options.fog)
            file.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(file, content)
    return list(files)


def check_formats(scenario: Scenario, files: Sequence[Path], fog: int | None, is_own: bool = True) -> None:
    """Refuse a suffix that this game cannot be written as, and the fog of a seat that it lacks."""
    known = [PAGE, *video.MAX_FRAMES]
    if is_own:
        known += [SUFFIX, *([scenario.game.export.suffix] if scenario.game.export else [])]
    for file in files:
        if file.suffix.lower() not in known:
            raise InputError(f"{file}: the name must end in one of {', '.join(known)}")
    if fog is not None:
        check("fog", fog, Annotated[int, between(0, scenario.seats - 1)])


def check_free(files: Sequence[Path], overwrite: bool) -> None:
    """Refuse a path that is a folder, or a file with content unless `overwrite` is set."""
    for file in files:
        if file.is_dir():
            raise InputError(f"{file} is a folder: name a file")
        if not overwrite and file.exists() and file.stat().st_size:
            raise InputError(f"{file} exists: choose another name, or add --overwrite")


def open_pages(files: Sequence[Path]) -> None:
    """Open the pages among these files in the browser, if there is a display."""
    # Without a display, `webbrowser` would start a text browser in the terminal.
    if sys.platform in ("darwin", "win32") or {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & os.environ.keys():
        for file in files:
            if file.suffix.lower() == PAGE:
                webbrowser.open(file.resolve().as_uri())


def _video_or_replay(game: OwnGame | OfficialGame, suffix: str, fog: int | None) -> bytes:
    scenario, replay = game.scenario, game.replay
    if suffix in video.MAX_FRAMES:
        states, steps = game.states()
        frames = video.frames(scenario.game, states, replay.names, steps, video.MAX_FRAMES[suffix], fog=fog)
        return video.gif(frames) if suffix == ".gif" else video.mp4(frames)
    assert isinstance(replay, Replay)
    if suffix == SUFFIX:
        return replay.encoded()
    assert scenario.game.export is not None
    return scenario.game.export.write(scenario.config, replay.seed, replay.names, game.states()[0])
