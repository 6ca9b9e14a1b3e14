"""Scenes as RGB frames: the caption and the players above the board, and the legend below it."""

import math
from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFont

from envs.core.kernel import Array
from envs.core.painter.fog import Vision
from envs.core.scene import (
    BACKGROUND,
    PLAYER_COLOURS,
    UNEXPLORED,
    Kind,
    Marks,
    Ramp,
    Scene,
    Tiles,
    player_colour,
)
from envs.core.shapes import DARK, OWN, Circle, Gauge, Link, Number, Polygon, box

BOARD_PIXELS = 512

_FINE = 2  # Pillow smooths no edges, so marks are drawn this much larger and then reduced
_MARGIN, _LINE, _FONT, _ICON = 8, 20, 13, 12
_MIN_WIDTH, _PLAYER_WIDTH, _MIN_READABLE = 384, 160, 7
_TEXT, _FAINT_TEXT = "#F3F5F9", "#AAB3C2"
_SWATCH = box(-1, -1, 1, 1, "#46536B"), box(-0.85, -0.85, 0.85, 0.85)


def paint(
    scene: Scene, names: Sequence[str] = (), pixels: int = BOARD_PIXELS, fog: int | None = None
) -> Array:
    """Paint a scene with its caption, players and legend.

    Args:
        scene: What to paint.
        names: The players' names by seat, if they should be shown.
        pixels: The approximate length of the board's longer side.
        fog: A seat. What that player cannot see is painted dark and empty.

    Returns:
        An RGB image: uint8, shape `(height, width, 3)`. Both sides are even, as video codecs need.
    """
    board = paint_board(scene, pixels, fog)
    width = _even(max(board.width, _MIN_WIDTH))
    kinds = tuple(marks.kind for marks in scene.marks if marks.kind.listed)
    header, legend = _header(scene, names, width), _legend(kinds, scene.palette, width)
    frame = Image.new("RGB", (width, _even(header.height + board.height + legend.height)), DARK)
    frame.paste(header)
    frame.paste(board, ((width - board.width) // 2, header.height))
    frame.paste(legend, (0, header.height + board.height))
    return np.array(frame)


def paint_board(scene: Scene, pixels: int = BOARD_PIXELS, fog: int | None = None) -> Image.Image:
    """Paint only the board, as a Pillow image. The arguments are those of `paint`."""
    scale = pixels / max(scene.width, scene.height)
    scale = _FINE * (scale if scene.ground is None else max(3, round(scale)))
    size = max(round(scene.width * scale), 1), max(round(scene.height * scale), 1)
    if scene.ground is None or scene.palette is None:
        board, middle = Image.new("RGB", size, BACKGROUND), 0.0
    else:
        cells = _colours(scene.palette).take(scene.ground, axis=0, mode="clip")
        if fog is not None and scene.explored is not None:
            cells[~scene.explored[fog]] = ImageColor.getrgb(UNEXPLORED)
        board, middle = Image.fromarray(cells).resize(size, Image.Resampling.NEAREST), 0.5
    vision = None if fog is None or scene.vision is None else Vision(scene, fog)
    if vision is not None:
        board = Image.composite(board, board.point(lambda level: level // 2), _lit(vision, size, scale))
    pen = ImageDraw.Draw(board)
    for marks in scene.marks:
        table = marks.table() if vision is None else vision.shown(marks)
        for x, y, _, _, across, value, dx, dy, hue in table.T.tolist():
            point = (x + middle) * scale, (y + middle) * scale
            _draw(
                pen, marks, point, max(across * scale / 2, _FINE), (dx * scale, dy * scale), value, int(hue)
            )
    return board.reduce(_FINE)


def _lit(vision: Vision, size: tuple[int, int], scale: float) -> Image.Image:
    if vision.cells is not None:
        return Image.fromarray(vision.cells).resize(size, Image.Resampling.NEAREST)
    lit = Image.new("1", size)
    for x, y, radius in vision.discs * scale:
        ImageDraw.Draw(lit).ellipse((x - radius, y - radius, x + radius, y + radius), 1)
    return lit


def _draw(
    pen: ImageDraw.ImageDraw,
    marks: Marks,
    point: tuple[float, float],
    radius: float,
    heading: tuple[float, float],
    value: float,
    hue: int,
) -> None:
    (x, y), (dx, dy), angle = point, heading, math.atan2(heading[1], heading[0])
    cos, sin = radius * math.cos(angle), radius * math.sin(angle)

    def at(u: float, v: float) -> tuple[float, float]:
        return x + u * cos - v * sin, y + u * sin + v * cos

    def around(centre: tuple[float, float], share: float) -> tuple[float, float, float, float]:
        reach = max(share * radius, 0.5)
        left, top = centre[0] - reach, centre[1] - reach
        # At the least reach the edges meet, and rounding must not swap them.
        return left, top, max(centre[0] + reach - 1, left), max(centre[1] + reach - 1, top)

    for part in marks.kind.shape:
        ink = (marks.kind.colour or player_colour(hue)) if part.ink == OWN else part.ink
        match part:
            case Circle():
                pen.ellipse(around(at(part.x, part.y), part.radius), ink)
            case Polygon():
                pen.polygon([at(*corner) for corner in part.points], ink)
            case Gauge() if value > 0:
                pen.pieslice(around(point, part.radius), -90, 360 * min(value / marks.full, 1) - 90, ink)
            case Link():
                pen.line((x, y, x + dx, y + dy), ink, round(2 * part.radius * radius))
                for end in (point, (x + dx, y + dy)):
                    pen.ellipse(around(end, part.radius), ink)
            case Number() if part.height * radius >= _MIN_READABLE * _FINE:
                pen.text(point, f"{value:.0f}", ink, _font(round(part.height * radius)), "mm")


def _header(scene: Scene, names: Sequence[str], width: int) -> Image.Image:
    shown = scene.players[: len(PLAYER_COLOURS)]
    rows = math.ceil(len(shown) / (width // (_PLAYER_WIDTH * 3 // 2 if names else _PLAYER_WIDTH)))
    columns = math.ceil(len(shown) / max(rows, 1))
    header = Image.new("RGB", (width, _MARGIN + _LINE * (1 + rows)), DARK)
    pen = ImageDraw.Draw(header)
    pen.text((_MARGIN, (_MARGIN + _LINE) // 2), scene.caption, _TEXT, _font(_FONT + 1), "lm")
    for player, status in enumerate(shown):
        room = (width - _MARGIN) // columns
        x, y = _MARGIN + player % columns * room, (_MARGIN + _LINE) // 2 + _LINE * (1 + player // columns)
        seat = f" ({player})" if len(set(names)) < len(names) else ""
        text = f"{_fitted(names[player], room // 3)}{seat}: {status}" if names else status
        pen.text((x, y), _fitted(text, room - _MARGIN), player_colour(player), _font(_FONT), "lm")
    return header


@lru_cache(maxsize=16)
def _legend(kinds: tuple[Kind, ...], palette: Tiles | Ramp | None, width: int) -> Image.Image:
    entries = [*kinds]
    if isinstance(palette, Tiles):
        entries += [Kind(name, _SWATCH, colour) for name, colour in list(palette.colours.items())[1:]]
    elif palette is not None:
        shades = palette.table
        steps = (box(at / 3 - 1, -1, 1, 1, shades[at * palette.top // 5]) for at in range(6))
        entries.append(Kind(f"{palette.name} 0-{palette.top:,}", tuple(steps)))
    font, points, x, y = _font(_FINE * (_FONT - 1)), [], _MARGIN, (_MARGIN + _LINE) // 2
    for kind in entries:
        length = _ICON + 4 + round(font.getlength(kind.name) / _FINE)
        if x > _MARGIN and x + length > width - _MARGIN:
            x, y = _MARGIN, y + _LINE
        points.append((_FINE * (x + _ICON // 2), _FINE * y))
        x += length + _ICON
    legend = Image.new("RGB", (_FINE * width, _FINE * (y + (_MARGIN + _LINE) // 2)), DARK)
    pen = ImageDraw.Draw(legend)
    for kind, point in zip(entries, points, strict=True):
        _draw(pen, Marks(kind, 0, 0), point, _FINE * _ICON / 2, (0, 0), 0.65, 0)
        pen.text((point[0] + _FINE * (_ICON // 2 + 4), point[1]), kind.name, _FAINT_TEXT, font, "lm")
    return legend.reduce(_FINE)


def _fitted(text: str, room: int) -> str:
    text = " ".join(text.split())[:room]
    while _font(_FONT).getlength(text) > room:
        text = f"{text[:-2]}…"
    return text


def _even(length: int) -> int:
    return length + length % 2


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


@lru_cache(maxsize=16)
def _colours(palette: Tiles | Ramp) -> Array:
    return np.array([ImageColor.getrgb(colour) for colour in palette.table], np.uint8)
