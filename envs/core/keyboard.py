"""How a person plays a game in which a player is one unit."""

from collections.abc import Mapping
from dataclasses import dataclass

ARROWS = ("up", "down", "left", "right")


@dataclass(frozen=True)
class Keyboard:
    """The keys with which a person plays."""

    actions: Mapping[str, str]
    """An action's name for each key, or for keys that are pressed together, such as "up+left+space"."""
    help: str
    """A line that tells the person which keys to use."""
    waits: bool = True
    """Whether each decision waits for a key. If not, the game runs at its pace and the last arrows hold."""


COMPASS = Keyboard(
    {"up": "north", "down": "south", "left": "west", "right": "east", "space": "stay"},
    "Arrow keys move, Space stays",
)
