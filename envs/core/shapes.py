"""The looks of marks, as a few primitives that both the painter of frames and the browser can draw.

A shape's parts are drawn in order, in a square from -1 to 1 with y downwards. The square is as wide as
the mark's `size`, and is turned so that +x points along the mark's heading, if it has one.
"""

import math
from dataclasses import dataclass
from typing import TypeAlias

OWN = "own"
"""The ink that stands for a mark's colour. Any other ink is "#RRGGBB"."""
DARK, LIGHT = "#0B101B", "#FFFFFF"


@dataclass(frozen=True)
class Circle:
    radius: float = 1
    ink: str = OWN
    x: float = 0
    y: float = 0


@dataclass(frozen=True)
class Polygon:
    points: tuple[tuple[float, float], ...]
    ink: str = OWN


@dataclass(frozen=True)
class Gauge:
    """A pie that fills clockwise as the mark's `value` goes from 0 to its `full`."""

    radius: float = 1
    ink: str = OWN


@dataclass(frozen=True)
class Link:
    """A band with round ends from the mark to the point that its `dx` and `dy` lead to."""

    radius: float = 1
    ink: str = OWN


@dataclass(frozen=True)
class Number:
    """The mark's `value` as text, where there is room to read it."""

    height: float = 1
    ink: str = DARK


Part: TypeAlias = Circle | Polygon | Gauge | Link | Number
Shape: TypeAlias = tuple[Part, ...]


def box(left: float, top: float, right: float, bottom: float, ink: str = OWN) -> Polygon:
    return Polygon(((left, top), (right, top), (right, bottom), (left, bottom)), ink)


def star(corners: int, *radii: float, ink: str = OWN, turn: float = 0) -> Polygon:
    """A regular polygon, or with several radii a star. Its first corner is `turn` degrees from +x."""
    angles = [
        math.radians(turn) + math.tau * at / (corners * len(radii)) for at in range(corners * len(radii))
    ]
    spokes = zip(angles, radii * corners, strict=True)
    return Polygon(tuple((round(r * math.cos(a), 3), round(r * math.sin(a), 3)) for a, r in spokes), ink)


DOT: Shape = (Circle(),)
DISC: Shape = (Circle(1, DARK), Circle(0.86))
RING: Shape = (Circle(), Circle(0.62, DARK))
GAUGE: Shape = (Circle(1.1, DARK), Circle(0.95), Circle(0.66, DARK), Gauge(0.7))
BADGE: Shape = (*DISC, Number(0.85))
SQUARE: Shape = (box(-1, -1, 1, 1),)
FRAME: Shape = (*SQUARE, box(-0.62, -0.62, 0.62, 0.62, DARK))
DIAMOND: Shape = (star(4, 1),)
HOLLOW_DIAMOND: Shape = (star(4, 1), star(4, 0.6, ink=DARK))
CROSS: Shape = (star(4, 1.2, 0.3, turn=45),)
SPIKES: Shape = (star(16, 1.08, 0.86), Circle(0.7, DARK))
BODY: Shape = (Link(),)
"""A snake's segment, whose `dx` and `dy` lead to the next one."""
HEAD: Shape = (
    Circle(),
    *(Circle(0.32, LIGHT, 0.3, side) for side in (-0.42, 0.42)),
    *(Circle(0.17, DARK, 0.42, side) for side in (-0.42, 0.42)),
)
