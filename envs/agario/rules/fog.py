"""The fog of war: what each player sees."""

import math

from envs.agario.config import EJECTION_RADIUS, FOOD_RADIUS
from envs.agario.rules.food import MARKED_CELLS, MARKED_SLOTS, columns_near, grid_index
from envs.agario.state import NONE, WORD, Sight, State
from envs.core.kernel import Record, kernel, rare_kernel
from envs.core.kernel.bits import lowest_bit
from envs.core.kernel.indices import as_index

SIGHT_OFFSET = 10
"""How far ahead of a fragment its circle of sight is centred."""


@kernel
def sight_radius(radius: float, fragments: int) -> float:
    """Return how far a fragment of this radius sees, if its player has this many fragments."""
    return radius * 4 if fragments == 1 else radius * 2.5 * math.sqrt(fragments)


@kernel
def is_in_sight(sight: Sight, game: int, player: int, body: Record, radius: float) -> bool:
    """Whether the player would see a body there.

    A fragment at rest does not show its direction, so its circle of sight is made smaller by the offset.
    """
    count, is_seen = sight.counts[game, player].own, False
    for own in sight.own[game, player, :count]:
        speed, reach = math.sqrt(own.vx * own.vx + own.vy * own.vy), sight_radius(own.radius, count) + radius
        ahead = SIGHT_OFFSET / speed if speed > 0 else 0.0
        reach -= 0 if speed > 0 else SIGHT_OFFSET
        dx, dy = own.x + own.vx * ahead - body.x, own.y + own.vy * ahead - body.y
        is_seen |= dx * dx + dy * dy < reach * reach
    return is_seen


@rare_kernel
def update_sights(state: State, game: int) -> None:
    """Fill every player's sight."""
    progress = state.games[game]
    for index in range(progress.viruses):
        virus, seen = state.viruses[game, index], state.seen_viruses[game, index]
        seen.x, seen.y, seen.mass, seen.id = virus.x, virus.y, virus.mass, virus.id
    for player in range(state.players.shape[1]):
        counts = state.counts[game, player]
        counts.tick, counts.viruses = progress.tick, progress.viruses
        counts.own = state.players[game, player].fragments
        counts.enemies = counts.food = counts.ejections = 0
        if counts.own:
            _show_own(state, game, player)
            _show_others(state, game, player)
            _show_food(state, game, player)


@kernel
def _show_own(state: State, game: int, player: int) -> None:
    count = state.players[game, player].fragments
    for member in range(count):
        fragment = state.fragments[game, state.members[game, player, member]]
        own, circle = state.own[game, player, member], state.circles[game, member]
        own.x, own.y, own.mass, own.radius = fragment.x, fragment.y, fragment.mass, fragment.radius
        own.vx, own.vy = fragment.speed * fragment.cos, fragment.speed * fragment.sin
        own.number, own.timer = fragment.number, fragment.timer
        circle.x = fragment.x + fragment.cos * SIGHT_OFFSET
        circle.y = fragment.y + fragment.sin * SIGHT_OFFSET
        circle.radius = sight_radius(fragment.radius, count)


@kernel
def _sees(state: State, game: int, circles: int, body: Record, radius: float) -> bool:
    is_seen = False
    for index in range(circles):
        circle = state.circles[game, index]
        dx, dy, reach = circle.x - body.x, circle.y - body.y, circle.radius + radius
        is_seen |= dx * dx + dy * dy < reach * reach
    return is_seen


@kernel
def _show_others(state: State, game: int, player: int) -> None:
    counts = state.counts[game, player]
    for index in range(state.games[game].fragments):
        fragment = state.fragments[game, index]
        if fragment.owner != player and _sees(state, game, counts.own, fragment, fragment.radius):
            enemy = state.enemies[game, player, counts.enemies]
            enemy.x, enemy.y = fragment.x, fragment.y
            enemy.mass, enemy.radius = fragment.mass, fragment.radius
            enemy.owner, enemy.number = fragment.owner, fragment.number
            counts.enemies += 1
    for index in range(state.games[game].ejections):
        ejection = state.ejections[game, index]
        if _sees(state, game, counts.own, ejection, EJECTION_RADIUS):
            seen = state.seen_ejections[game, player, counts.ejections]
            seen.x, seen.y, seen.id, seen.owner = ejection.x, ejection.y, ejection.id, ejection.owner
            counts.ejections += 1


@kernel
def _show_food(state: State, game: int, player: int) -> None:
    """List the food in sight in its original order.

    The first loop marks the grid cells in sight, the second marks the slots of the food that is seen in them,
    and the third copies the marked slots in ascending order.
    """
    rules, counts, bits = state.rules[game], state.counts[game, player], state.bits[game]
    rows = words = count = 0
    for index in range(counts.own):
        circle = state.circles[game, index]
        reach = circle.radius + FOOD_RADIUS + 1e-6
        first = grid_index(circle.y - reach, rules.cells_down)
        last = grid_index(circle.y + reach, rules.cells_down)
        near = columns_near(rules, circle.x, reach)
        rows |= (2 << last) - (1 << first)
        for row in range(first, last + 1):
            bits[MARKED_CELLS + row] |= near
    while rows:
        row = lowest_bit(rows)
        rows &= rows - 1
        columns, bits[MARKED_CELLS + row] = int(bits[row] & bits[MARKED_CELLS + row]), 0
        while columns:
            slot = int(state.cells[game, row, lowest_bit(columns)])
            columns &= columns - 1
            while slot != NONE:
                food, word = state.food[game, as_index(slot)], as_index(slot) // WORD
                is_seen = int(_sees(state, game, counts.own, food, FOOD_RADIUS))
                bits[MARKED_SLOTS + word] |= is_seen << (slot - word * WORD)
                words |= is_seen << word
                slot = int(food.next)
    while words:
        word = lowest_bit(words)
        words &= words - 1
        slots, bits[MARKED_SLOTS + word] = int(bits[MARKED_SLOTS + word]), 0
        while slots:
            food = state.food[game, word * WORD + lowest_bit(slots)]
            seen = state.seen_food[game, player, as_index(count)]
            seen.x, seen.y = food.x, food.y
            slots &= slots - 1
            count += 1
    counts.food = count
