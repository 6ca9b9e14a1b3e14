"""How views encode values as bytes, and the 21 numbers that the views choose from.

Those numbers are the player's size and speed, the time, and the game's constants.
"""

import math

from envs.agario.config import MAX_FRAGMENTS, START_MASS
from envs.agario.orders import abilities
from envs.agario.rules.bodies import top_speed
from envs.agario.rules.fog import SIGHT_OFFSET, sight_radius
from envs.agario.state import Sight
from envs.core.kernel import Array, kernel

NAMES = (
    *("mass", "heaviest", "lightest", "fragments", "can split", "may burst", "first timer", "last timer"),
    *("speed", "top speed", "response", "ticks played", "ticks left"),
    *("food_mass", "max_fragments", "fusion_ticks", "virus_radius", "virus_split_mass"),
    *("viscosity", "inertia_factor", "speed_factor"),
)
COUNT = len(NAMES)
FASTEST = 16.0
"""The speed that is encoded as 255."""

LONGEST_TIMER, _LONG_AGO, _SOON = 500, 2000, 1000


@kernel
def to_byte(share: float) -> int:
    """Encode a value from 0 to 1 as a byte."""
    return int(min(max(share, 0.0), 1.0) * 255 + 0.5)


@kernel
def signed_byte(share: float) -> int:
    """Encode a value from -1 to 1 as a byte, with 0 at 128."""
    return int(min(max(share, -1.0), 1.0) * 127 + 128.5)


@kernel
def mass_byte(mass: float) -> int:
    """Encode any mass as a byte, with a mass of 200 in the middle of the range."""
    return to_byte(mass / (mass + 5 * START_MASS))


@kernel
def velocity(sight: Sight, game: int, player: int, mass: float) -> tuple[float, float]:
    """Return the velocity of the player's centre of mass, given its whole mass."""
    u = v = 0.0
    for index in range(sight.counts[game, player].own):
        own = sight.own[game, player, index]
        u, v = u + own.vx * own.mass, v + own.vy * own.mass
    return (u / mass, v / mass) if mass else (0.0, 0.0)


@kernel
def extent(
    sight: Sight, game: int, player: int, x: float, y: float, mass: float
) -> tuple[float, float, float]:
    """Return how far from its centre a player sees along an axis, and its heaviest and lightest masses."""
    count, reach, heaviest, lightest = sight.counts[game, player].own, 1.0, 0.0, mass
    for own in sight.own[game, player, :count]:
        away = max(abs(own.x - x), abs(own.y - y))
        reach = max(reach, away + SIGHT_OFFSET + sight_radius(own.radius, count))
        heaviest, lightest = max(heaviest, own.mass), min(lightest, own.mass)
    return reach, heaviest, lightest


@kernel
def numbers(sight: Sight, game: int, player: int, mass: float) -> tuple[int, ...]:
    """Return the bytes of `NAMES`."""
    rules, counts = sight.rules[game], sight.counts[game, player]
    heaviest, lightest, first_timer, last_timer = 0.0, mass, LONGEST_TIMER, 0
    for index in range(counts.own):
        own = sight.own[game, player, index]
        heaviest, lightest = max(heaviest, own.mass), min(lightest, own.mass)
        first_timer, last_timer = min(first_timer, own.timer), max(last_timer, own.timer)
    typical, (u, v) = mass / counts.own if counts.own else START_MASS, velocity(sight, game, player, mass)
    top, splits = top_speed(rules, typical), abilities(sight, game, player)[0]
    return (
        mass_byte(mass),
        mass_byte(heaviest),
        mass_byte(lightest),
        to_byte(counts.own / MAX_FRAGMENTS),
        to_byte(1.0 * splits),
        to_byte(1.0 * (splits and 4 * heaviest >= rules.virus_radius * rules.virus_radius)),
        to_byte(first_timer * (1 / LONGEST_TIMER)),
        to_byte(last_timer * (1 / LONGEST_TIMER)),
        to_byte(math.sqrt(u * u + v * v) * (1 / FASTEST)),
        to_byte(top * (1 / FASTEST)),
        to_byte(math.sqrt(rules.inertia_factor / typical)),
        to_byte(counts.tick / (counts.tick + _LONG_AGO)),
        to_byte((rules.ticks - counts.tick) * (1 / _SOON)),
        to_byte(rules.food_mass * (1 / 4)),
        to_byte(rules.max_fragments / MAX_FRAGMENTS),
        to_byte(rules.fusion_ticks * (1 / LONGEST_TIMER)),
        to_byte(rules.virus_radius * (1 / 40)),
        to_byte(rules.virus_split_mass * (1 / 100)),
        to_byte(rules.viscosity * 2),
        to_byte(rules.inertia_factor * (1 / 20)),
        to_byte(rules.speed_factor * (1 / 100)),
    )


@kernel
def write_numbers(sight: Sight, game: int, player: int, mass: float, out: Array, at: int, step: int) -> None:
    """Write the numbers of `NAMES` into `out`, at every `step`-th index from `at`."""
    values = numbers(sight, game, player, mass)
    for index in range(COUNT):
        out[at + index * step] = values[index]
