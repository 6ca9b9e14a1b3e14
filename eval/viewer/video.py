"""A game as a GIF or an MP4. Neither needs a display."""

import io
import itertools
import math
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

import imageio_ffmpeg
import numpy as np
from PIL import Image

from envs.core.game import Game, State
from envs.core.kernel import Array
from envs.core.painter import BOARD_PIXELS, paint

FPS = 20
MAX_FRAMES = {".gif": 400, ".mp4": 2400}
"""The most frames in a video, by suffix. A longer game skips steps at even intervals."""

_PALETTE_FRAMES = 4


def frames(
    game: Game,
    states: Iterable[State],
    names: Sequence[str],
    steps: int,
    max_frames: int,
    *,
    pixels: int = BOARD_PIXELS,
    fog: int | None = None,
) -> Iterator[Array]:
    """Paint evenly spaced states of a game, always with the first and the last among them.

    Args:
        game: The game that describes the scenes.
        states: The state at the start and after every step.
        names: The name to show for each seat.
        steps: The number of steps, which is one less than the number of states.
        max_frames: The most frames to paint.
        pixels: The size of the board in a frame.
        fog: A seat, to show only what it sees.

    Yields:
        Frames as uint8 arrays of shape (height, width, 3).
    """
    stride = max(1, math.ceil(steps / (max_frames - 1)))
    for step, state in enumerate(states):
        if step % stride == 0 or step == steps:
            yield paint(game.scene(state, 0), names, pixels, fog)


def gif(pictures: Iterable[Array]) -> bytes:
    """Encode frames as a GIF that rests on the last for a second. One shared palette prevents flicker."""
    arrays, file = list(pictures), io.BytesIO()
    sample = np.vstack([arrays[at] for at in np.linspace(0, len(arrays) - 1, _PALETTE_FRAMES, dtype=int)])
    palette = Image.fromarray(sample).quantize(255, Image.Quantize.FASTOCTREE)
    first, *rest = (Image.fromarray(a).quantize(palette=palette, dither=Image.Dither.NONE) for a in arrays)
    durations = [*[1000 // FPS] * len(rest), 1000]
    first.save(file, "GIF", save_all=True, append_images=rest, duration=durations, loop=0, optimize=False)
    return file.getvalue()


def mp4(pictures: Iterable[Array]) -> bytes:
    """Encode frames as an H.264 video."""
    rest = iter(pictures)
    first = next(rest)
    with tempfile.TemporaryDirectory() as folder:
        path, size = Path(folder) / "game.mp4", (first.shape[1], first.shape[0])
        options = ["-crf", "20", "-preset", "veryfast", "-movflags", "+faststart"]
        writer = imageio_ffmpeg.write_frames(
            str(path), size, fps=FPS, quality=None, codec="libx264", macro_block_size=2, output_params=options
        )
        with closing(writer):
            writer.send(None)
            for picture in itertools.chain([first], rest):
                writer.send(picture)
        return path.read_bytes()
