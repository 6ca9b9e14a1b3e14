"""The first steps of a tick: steering, drifting, pushing apart and moving."""

import math

from envs.agario.config import EJECTION_RADIUS
from envs.agario.rules.bodies import set_angle, set_velocity, squared_distance, wake_viruses
from envs.agario.state import COAST, State
from envs.core.kernel import Record, kernel
from envs.core.kernel.scalars import clamp

_PUSH, _COINCIDENT = 20, 1e-9

# Rounding cannot bring a distance under a bound if its square is above this multiple of the bound's square.
ROUNDING_MARGIN = 1.000001


@kernel
def steer(state: State, game: int) -> None:
    """Turn each fragment's velocity towards its player's target.

    The work of `set_velocity` is spread over three loops, so that the processor can overlap several
    fragments.
    """
    rules, progress, steered = state.rules[game], state.games[game], 0
    for index in range(progress.fragments):
        fragment = state.fragments[game, index]
        player = state.players[game, fragment.owner]
        if fragment.flying or player.command == COAST:
            continue
        dx, dy = player.x - fragment.x, player.y - fragment.y
        distance, top = math.sqrt(dx * dx + dy * dy), fragment.top_speed
        nx, ny = (dx / distance, dy / distance) if distance > 0 else (0.0, 0.0)
        u, v = fragment.speed * fragment.cos, fragment.speed * fragment.sin
        u += (nx * top - u) * rules.inertia_factor / fragment.mass
        v += (ny * top - v) * rules.inertia_factor / fragment.mass
        if progress.is_forecast:
            set_velocity(fragment, u, v, True)
        else:
            fragment.speed, fragment.cos, fragment.sin = math.sqrt(u * u + v * v), u, v
            steered |= 1 << index
        fragment.speed = min(fragment.speed, top)
    for index in range(progress.fragments if steered else 0):
        if steered >> index & 1:
            fragment = state.fragments[game, index]
            fragment.angle = math.atan2(fragment.sin, fragment.cos)
    for index in range(progress.fragments if steered else 0):
        if steered >> index & 1:
            set_angle(state.fragments[game, index], state.fragments[game, index].angle)


@kernel
def drift(state: State, game: int) -> None:
    """Move the ejections and viruses that are in flight, and slow them down."""
    rules, progress = state.rules[game], state.games[game]
    for index in range(progress.ejections):
        ejection = state.ejections[game, index]
        ejection.moved = ejection.speed != 0
        if ejection.moved:
            _slide(rules, ejection, EJECTION_RADIUS)
    progress.virus_checks = max(progress.virus_checks - 1, 0)
    for index in range(progress.viruses if progress.virus_checks else 0):
        if state.viruses[game, index].speed != 0:
            _slide(rules, state.viruses[game, index], rules.virus_radius)
            wake_viruses(progress)


@kernel
def _slide(rules: Record, body: Record, radius: float) -> None:
    body.x = clamp(body.x + body.speed * body.cos, radius, rules.width - radius)
    body.y = clamp(body.y + body.speed * body.sin, radius, rules.height - radius)
    body.speed = max(body.speed - rules.viscosity, 0.0)


@kernel
def push_apart(state: State, game: int) -> None:
    """Push overlapping fragments of the same player away from each other."""
    is_forecast = state.games[game].is_forecast
    for player in range(state.players.shape[1]):
        count = state.players[game, player].fragments
        for first in range(count - 1):
            one = state.fragments[game, state.members[game, player, first]]
            for second in range(first + 1, count):
                other = state.fragments[game, state.members[game, player, second]]
                squared, touching = squared_distance(one, other), one.radius + other.radius
                if squared > touching * touching * ROUNDING_MARGIN or one.flying or other.flying:
                    continue
                distance = math.sqrt(squared)
                if _COINCIDENT <= distance < touching:
                    overlap, mass = 1 - distance / touching, one.mass + other.mass
                    force = overlap * overlap * _PUSH
                    ex, ey = (one.x - other.x) / distance, (one.y - other.y) / distance
                    _push(one, force * (other.mass / mass), ex, ey, is_forecast)
                    _push(other, -(force * (one.mass / mass)), ex, ey, is_forecast)


@kernel
def _push(fragment: Record, gain: float, ex: float, ey: float, is_forecast: bool) -> None:
    speed = fragment.speed
    set_velocity(fragment, speed * fragment.cos + gain * ex, speed * fragment.sin + gain * ey, is_forecast)


@kernel
def move(state: State, game: int) -> None:
    """Move each fragment by its velocity. One that meets a wall slides along it."""
    rules = state.rules[game]
    for index in range(state.games[game].fragments):
        fragment = state.fragments[game, index]
        x, y, radius = fragment.x, fragment.y, fragment.radius
        dx, dy = fragment.speed * fragment.cos, fragment.speed * fragment.sin
        fragment.x, fragment.y = x + dx, y + dy
        if not (x + radius + dx < rules.width and x - radius + dx > 0):
            fragment.x, fragment.speed = clamp(x + dx, radius, rules.width - radius), abs(dy)
            if dy >= 0:
                set_angle(fragment, math.pi / 2)
            else:
                set_angle(fragment, -math.pi / 2)
        if not (y + radius + dy < rules.height and y - radius + dy > 0):
            along = fragment.speed * fragment.cos
            fragment.y, fragment.speed = clamp(y + dy, radius, rules.height - radius), abs(along)
            if along >= 0:
                set_angle(fragment, 0.0)
            else:
                set_angle(fragment, math.pi)
        if fragment.flying:
            # The end of a flight can raise the speed.
            fragment.flying = fragment.speed - rules.viscosity > fragment.top_speed
            fragment.speed = fragment.speed - rules.viscosity if fragment.flying else fragment.top_speed
        fragment.timer = max(fragment.timer - 1, 0)
