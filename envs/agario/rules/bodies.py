"""What the steps of a tick share: the arithmetic of moving discs, and the upkeep of the lists."""

import math

from envs.agario.state import EATING_RATIO, VIRUS_MASS, State
from envs.core.kernel import Record, kernel, rare_kernel


@kernel
def squared_distance(one: Record, other: Record) -> float:
    dx, dy = one.x - other.x, one.y - other.y
    return dx * dx + dy * dy


@kernel
def limit(value: float, low: float, high: float) -> float:
    return max(low, min(high, value))


@kernel
def top_speed(rules: Record, mass: float) -> float:
    return rules.speed_factor / math.sqrt(mass)


@kernel
def outweighs(mass: float, prey_mass: float) -> bool:
    return mass > prey_mass * EATING_RATIO


@kernel
def covers(radius: float, prey_radius: float, distance: float) -> bool:
    """Whether a disc covers two thirds of its prey's diameter."""
    return distance - prey_radius + prey_radius * 2 * (2 / 3) < radius


@kernel
def head(body: Record, angle: float) -> None:
    body.angle, body.cos, body.sin = angle, math.cos(angle), math.sin(angle)


@kernel
def store(body: Record, u: float, v: float, is_forecast: bool) -> None:
    """Make a vector a body's motion. The original keeps speed and angle, and so rounds the direction."""
    body.speed = speed = math.sqrt(u * u + v * v)
    if is_forecast:
        body.cos, body.sin = (u / speed, v / speed) if speed > 0 else (1.0, 0.0)
    else:
        head(body, math.atan2(v, u))


@kernel
def weigh(rules: Record, fragment: Record, mass: float) -> None:
    """Give a fragment a mass, with its proper radius and top speed."""
    fragment.mass = fragment.weighed = mass
    fragment.radius, fragment.top_speed = 2 * math.sqrt(mass), top_speed(rules, mass)


@kernel
def settle(rules: Record, fragment: Record) -> None:
    if fragment.mass != fragment.weighed:
        weigh(rules, fragment, fragment.mass)
    if not fragment.flying:
        fragment.speed = min(fragment.speed, fragment.top_speed)
    fragment.x = _inside(fragment.x, fragment.radius, rules.width)
    fragment.y = _inside(fragment.y, fragment.radius, rules.height)


@kernel
def _inside(position: float, radius: float, side: float) -> float:
    if position - radius < 0:
        position += radius - position
    if position + radius > side:
        position -= radius + position - side
    return position


@kernel
def append_fragment(state: State, game: int, owner: int) -> int:
    """Make room at the end of the list, and return the place. The caller fills it."""
    player, place = state.players[game, owner], state.games[game].fragments
    state.members[game, owner, player.fragments] = place
    state.games[game].fragments += 1
    player.fragments += 1
    return place


@rare_kernel
def drop_massless(state: State, game: int) -> None:
    """Take the fragments without mass out of the list."""
    count, state.games[game].fragments = state.games[game].fragments, 0
    for player in range(state.players.shape[1]):
        state.players[game, player].fragments = 0
    for index in range(count):
        fragment = state.fragments[game, index]
        if fragment.mass > 0:
            state.fragments[game, append_fragment(state, game, fragment.owner)] = fragment


@kernel
def take_id(progress: Record) -> int:
    progress.next_id += 1
    return progress.next_id - 1


@kernel
def append_virus(state: State, game: int, x: float, y: float, speed: float, angle: float) -> None:
    progress = state.games[game]
    virus = state.viruses[game, progress.viruses]
    virus.id, virus.x, virus.y, virus.speed = take_id(progress), x, y, speed
    virus.mass, virus.feed_angle = VIRUS_MASS, 0.0
    head(virus, angle)
    progress.viruses += 1
    stir_viruses(progress)


@kernel
def stir_viruses(progress: Record) -> None:
    """Have the rest of this tick and the next one look at every virus."""
    progress.unrest = 2
