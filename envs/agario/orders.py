"""Converts numbered and continuous actions to the contest's commands, and back.

A command is a target point and one of `MOVE`, `SPLIT`, `EJECT` and `COAST`. Everything here reads only a
sight, so bots may call it, from Python or from a kernel.
"""

import math

import numpy as np

from envs.agario.config import EJECT_ABOVE, SPLIT_ABOVE
from envs.agario.state import COAST, EJECT, MOVE, SPLIT, Sight, State
from envs.core.kernel import Array, Record, kernel
from envs.core.kernel.scalars import clamp

Seen = Sight | State
"""A state begins with the arrays of its sight, so either will do."""

DIRECTIONS = 16
"""Directions go clockwise from east. An action is `command * DIRECTIONS + direction`."""
ANGLES = np.arange(DIRECTIONS) * (2 * math.pi / DIRECTIONS)
# Rounded, so that the table has the world's symmetries and is the same with any maths library.
COS, SIN = np.round(np.cos(ANGLES), 12), np.round(np.sin(ANGLES), 12)

_POINTS = (
    *("east", "ESE", "SE", "SSE", "south", "SSW", "SW", "WSW"),
    *("west", "WNW", "NW", "NNW", "north", "NNE", "NE", "ENE"),
)
ACTIONS = tuple(f"{command}{point}" for command in ("", "split ", "eject ") for point in _POINTS)

CONTROLS = ("x", "y", "split", "eject", "coast")
X, Y, SPLIT_FLAG, EJECT_FLAG, COAST_FLAG = range(len(CONTROLS))
RAISED = 0.75
"""A flag counts as set above this value, so that a learner's early noise seldom throws mass away."""

_FIRST_BORDER, _SECOND_BORDER = math.tan(math.pi / 16), math.tan(3 * math.pi / 16)


@kernel
def direction_of(dx: float, dy: float) -> int:
    """Return the one of the 16 directions that is nearest to an offset."""
    across, down = abs(dx), abs(dy)
    small, large = min(across, down), max(across, down)
    direction = int(small > large * _FIRST_BORDER) + int(small > large * _SECOND_BORDER)
    direction = 4 - direction if down > across else direction
    direction = 8 - direction if dx < 0 else direction
    return (-direction if dy < 0 else direction) & (DIRECTIONS - 1)


@kernel
def centre(sight: Seen, game: int, player: int) -> tuple[float, float, float]:
    """Return the x and y of a player's centre of mass, and its mass.

    A dead player is in the middle of the world. The centre is kept inside the walls, which matters only to a
    fragment that has grown wider than the world.
    """
    rules = sight.rules[game]
    x = y = mass = 0.0
    for index in range(sight.counts[game, player].own):
        own = sight.own[game, player, index]
        x, y, mass = x + own.x * own.mass, y + own.y * own.mass, mass + own.mass
    if mass == 0:
        return rules.width / 2, rules.height / 2, 0.0
    return clamp(x / mass, 1.0, rules.width - 1), clamp(y / mass, 1.0, rules.height - 1), mass


@kernel
def _anchor(sight: Seen, game: int, player: int) -> tuple[float, float]:
    """The rounded centre of mass, from which a control's offset starts.

    It is a whole point and `span` is a power of two, so a whole target survives a round trip exactly.
    """
    x, y, _ = centre(sight, game, player)
    return float(math.floor(x + 0.5)), float(math.floor(y + 0.5))


@kernel
def share_inside(rules: Record, x: float, y: float, dx: float, dy: float) -> float:
    """Return the share of the offset (dx, dy) from (x, y) that stays inside the world, at most 1."""
    share = 1.0
    if not 0 <= x + dx <= rules.width:
        share = (rules.width - x if dx > 0 else -x) / dx
    if not 0 <= y + dy <= rules.height:
        share = min(share, (rules.height - y if dy > 0 else -y) / dy)
    return share


@kernel
def _target(sight: Seen, game: int, player: int, across: float, down: float) -> tuple[float, float]:
    """Shorten an offset that leaves the world, since the rules' own clamp would change its direction."""
    rules, (x, y) = sight.rules[game], _anchor(sight, game, player)
    dx, dy = across * rules.span, down * rules.span
    share = share_inside(rules, x, y, dx, dy)
    return x + dx * share, y + dy * share


@kernel
def abilities(sight: Seen, game: int, player: int) -> tuple[bool, bool]:
    """Return whether the player can split, and whether it can eject."""
    count, heaviest = sight.counts[game, player].own, 0.0
    for index in range(count):
        heaviest = max(heaviest, sight.own[game, player, index].mass)
    return heaviest > SPLIT_ABOVE and count < sight.rules[game].max_fragments, heaviest > EJECT_ABOVE


@kernel
def command_of_action(sight: Seen, game: int, player: int, action: int) -> tuple[float, float, int]:
    """Return a numbered action's target, which lies on the border, and `MOVE`, `SPLIT` or `EJECT`."""
    command, direction = action // DIRECTIONS, action % DIRECTIONS
    x, y = _target(sight, game, player, 2 * COS[direction], 2 * SIN[direction])
    if command != MOVE and not abilities(sight, game, player)[command - SPLIT]:
        command = MOVE
    return x, y, command


@kernel
def command_of_control(sight: Seen, game: int, player: int, control: Array) -> tuple[float, float, int]:
    """Return a continuous action's target and its command. A split takes precedence over an ejection."""
    x, y = _target(sight, game, player, control[X], control[Y])
    command = SPLIT if control[SPLIT_FLAG] > RAISED else EJECT if control[EJECT_FLAG] > RAISED else MOVE
    return x, y, COAST if control[COAST_FLAG] > RAISED else command


@kernel
def write_control(sight: Seen, game: int, player: int, x: float, y: float, command: int, out: Array) -> None:
    """Write the continuous action for a command. This inverts `command_of_control` to within 1e-12.

    Args:
        sight: The sight or the state of a batch.
        game: The game's index in the batch.
        player: The player, from 0.
        x: The target's x. It is clamped to the world, as the rules do.
        y: The target's y, clamped likewise.
        command: `MOVE`, `SPLIT`, `EJECT` or `COAST`, from `envs.agario.state`.
        out: Receives the action. Shape (5,), float64.
    """
    rules, (from_x, from_y) = sight.rules[game], _anchor(sight, game, player)
    out[X] = (min(max(x, 0.0), rules.width) - from_x) / rules.span
    out[Y] = (min(max(y, 0.0), rules.height) - from_y) / rules.span
    out[SPLIT_FLAG], out[EJECT_FLAG], out[COAST_FLAG] = command == SPLIT, command == EJECT, command == COAST


@kernel
def nearest_action(sight: Seen, game: int, player: int, x: float, y: float, command: int) -> int:
    """Return the numbered action that comes closest to a target and a command."""
    from_x, from_y, _ = centre(sight, game, player)
    return command * DIRECTIONS + direction_of(x - from_x, y - from_y)
