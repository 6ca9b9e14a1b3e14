"""What the steps of a tick share: the arithmetic of moving discs, and the upkeep of the lists."""

import math

from envs.agario.config import VIRUS_MASS
from envs.agario.state import State
from envs.core.kernel import Record, kernel, rare_kernel

EATING_RATIO = 1.2


@kernel
def squared_distance(one: Record, other: Record) -> float:
    dx, dy = one.x - other.x, one.y - other.y
    return dx * dx + dy * dy


@kernel
def top_speed(rules: Record, mass: float) -> float:
    return rules.speed_factor / math.sqrt(mass)


@kernel
def outweighs(mass: float, prey_mass: float) -> bool:
    """Whether a fragment is heavy enough to eat its prey."""
    return mass > prey_mass * EATING_RATIO


@kernel
def covers(radius: float, prey_radius: float, distance: float) -> bool:
    """Whether a disc covers two thirds of its prey's diameter."""
    return distance - prey_radius + prey_radius * 2 * (2 / 3) < radius


@kernel
def set_angle(body: Record, angle: float) -> None:
    body.angle, body.cos, body.sin = angle, math.cos(angle), math.sin(angle)


@kernel
def set_velocity(body: Record, u: float, v: float, is_forecast: bool) -> None:
    """Give a body the velocity (u, v). The original stores speed and angle, which rounds the direction."""
    body.speed = speed = math.sqrt(u * u + v * v)
    if is_forecast:
        body.cos, body.sin = (u / speed, v / speed) if speed > 0 else (1.0, 0.0)
    else:
        set_angle(body, math.atan2(v, u))


@kernel
def set_mass(rules: Record, fragment: Record, mass: float) -> None:
    """Give a fragment a mass, with the radius and the top speed that follow from it."""
    fragment.mass = fragment.weighed = mass
    fragment.radius, fragment.top_speed = 2 * math.sqrt(mass), top_speed(rules, mass)


@kernel
def settle(rules: Record, fragment: Record) -> None:
    """Update a fragment's radius after it has eaten, cap its speed, and move it inside the walls."""
    if fragment.mass != fragment.weighed:
        set_mass(rules, fragment, fragment.mass)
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
    """Add an entry to the list of fragments and return its index. The caller fills it."""
    player, at = state.players[game, owner], state.games[game].fragments
    state.members[game, owner, player.fragments] = at
    state.games[game].fragments += 1
    player.fragments += 1
    return at


@rare_kernel
def drop_massless(state: State, game: int) -> None:
    """Remove the fragments whose mass has been set to 0."""
    count, state.games[game].fragments = state.games[game].fragments, 0
    for player in range(state.players.shape[1]):
        state.players[game, player].fragments = 0
    for fragment in state.fragments[game, :count]:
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
    set_angle(virus, angle)
    progress.viruses += 1
    wake_viruses(progress)


@kernel
def wake_viruses(progress: Record) -> None:
    """Make the rest of this tick and the next one check every virus. Other ticks skip them."""
    progress.virus_checks = 2
