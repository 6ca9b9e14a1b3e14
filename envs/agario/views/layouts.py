"""The numbers that every view holds: the player's size and speed, the time, and the game's constants."""

import math

from envs.agario.config import MAX_FRAGMENTS
from envs.agario.orders import abilities
from envs.agario.rules.bodies import top_speed
from envs.agario.state import START_MASS, Sight
from envs.core.kernel import Array, kernel

NAMES = (
    *("mass", "heaviest", "lightest", "fragments", "can split", "may burst", "first timer", "last timer"),
    *("speed", "top speed", "response", "ticks played", "ticks left"),
    *("food_mass", "max_fragments", "fusion_ticks", "virus_radius", "virus_split_mass"),
    *("viscosity", "inertia_factor", "speed_factor"),
)
COUNT = len(NAMES)
FASTEST = 16.0
"""The speed that fills a code."""

_LONGEST_TIMER, _LONG_AGO, _SOON = 500, 2000, 1000


@kernel
def code(share: float) -> int:
    """0 to 1 as a byte."""
    return int(min(max(share, 0.0), 1.0) * 255 + 0.5)


@kernel
def signed_code(share: float) -> int:
    """-1 to 1 as a byte, with 0 at 128."""
    return int(min(max(share, -1.0), 1.0) * 127 + 128.5)


@kernel
def mass_code(mass: float) -> int:
    """Half full at 200."""
    return code(mass / (mass + 5 * START_MASS))


@kernel
def velocity(sight: Sight, game: int, player: int, mass: float) -> tuple[float, float]:
    """Of the centre of this, the player's whole mass."""
    u = v = 0.0
    for index in range(sight.counts[game, player].own):
        own = sight.own[game, player, index]
        u, v = u + own.vx * own.mass, v + own.vy * own.mass
    return (u / mass, v / mass) if mass else (0.0, 0.0)


@kernel
def write_numbers(sight: Sight, game: int, player: int, mass: float, out: Array, at: int, step: int) -> None:
    """Write `NAMES` to every `step`th place from `at`."""
    rules, counts = sight.rules[game], sight.counts[game, player]
    heaviest, lightest, first_timer, last_timer = 0.0, mass, _LONGEST_TIMER, 0
    for index in range(counts.own):
        own = sight.own[game, player, index]
        heaviest, lightest = max(heaviest, own.mass), min(lightest, own.mass)
        first_timer, last_timer = min(first_timer, own.timer), max(last_timer, own.timer)
    typical, (u, v) = mass / counts.own if counts.own else START_MASS, velocity(sight, game, player, mass)
    top, splits = top_speed(rules, typical), abilities(sight, game, player)[0]
    codes = (
        mass_code(mass),
        mass_code(heaviest),
        mass_code(lightest),
        code(counts.own / MAX_FRAGMENTS),
        code(1.0 * splits),
        code(1.0 * (splits and 4 * heaviest >= rules.virus_radius * rules.virus_radius)),
        code(first_timer * (1 / _LONGEST_TIMER)),
        code(last_timer * (1 / _LONGEST_TIMER)),
        code(math.sqrt(u * u + v * v) * (1 / FASTEST)),
        code(top * (1 / FASTEST)),
        code(math.sqrt(rules.inertia_factor / typical)),
        code(counts.tick / (counts.tick + _LONG_AGO)),
        code((rules.ticks - counts.tick) * (1 / _SOON)),
        code(rules.food_mass * (1 / 4)),
        code(rules.max_fragments / MAX_FRAGMENTS),
        code(rules.fusion_ticks * (1 / _LONGEST_TIMER)),
        code(rules.virus_radius * (1 / 40)),
        code(rules.virus_split_mass * (1 / 100)),
        code(rules.viscosity * 2),
        code(rules.inertia_factor * (1 / 20)),
        code(rules.speed_factor * (1 / 100)),
    )
    for index in range(COUNT):
        out[at + index * step] = codes[index]
