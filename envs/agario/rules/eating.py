"""Eating: of food, of ejections and of enemies' fragments. Radii do not grow until it is all done."""

import math

from envs.agario.config import EJECTION_MASS, EJECTION_RADIUS, FOOD_RADIUS
from envs.agario.rules.bodies import covers, drop_massless, outweighs, squared_distance, wake_viruses
from envs.agario.rules.food import columns_near, grid_index, remove_food
from envs.agario.state import NONE, State
from envs.core.kernel import Record, kernel, rare_kernel
from envs.core.kernel.bits import lowest_bit
from envs.core.kernel.indices import as_index

FOOD_POINTS, FRAGMENT_POINTS, LAST_FRAGMENT_POINTS = 1, 10, 100


@kernel
def eat(state: State, game: int) -> None:
    _update_boxes(state, game)
    _eat_food(state, game)
    _eat_ejections(state, game)
    _eat_fragments(state, game)


@kernel
def _update_boxes(state: State, game: int) -> None:
    """Put a box around each player's fragments, which rules out most meals at little cost."""
    for index in range(state.players.shape[1]):
        player = state.players[game, index]
        left, right, top, bottom = math.inf, -math.inf, math.inf, -math.inf
        for member in range(player.fragments):
            fragment = state.fragments[game, state.members[game, index, member]]
            left, right = min(left, fragment.x - fragment.radius), max(right, fragment.x + fragment.radius)
            top, bottom = min(top, fragment.y - fragment.radius), max(bottom, fragment.y + fragment.radius)
        player.left, player.right, player.top, player.bottom = left, right, top, bottom


@kernel
def _is_in_a_box(state: State, game: int, body: Record) -> bool:
    is_inside = False
    for player in range(state.players.shape[1]):
        box = state.players[game, player]
        is_inside |= (box.left < body.x) & (body.x < box.right) & (box.top < body.y) & (body.y < box.bottom)
    return is_inside


@kernel
def _eater(state: State, game: int, prey: Record, mass: float, radius: float, friend: int) -> int:
    """Return the index of the fragment that eats a prey, or `NONE`. The player `friend` does not eat it."""
    chosen, deepest = NONE, 0.0
    for index in range(state.games[game].fragments):
        fragment = state.fragments[game, index]
        squared = squared_distance(fragment, prey)
        if squared < fragment.radius * fragment.radius and fragment.owner != friend:
            distance = math.sqrt(squared)
            can_take = outweighs(fragment.mass, mass) and covers(fragment.radius, radius, distance)
            if can_take and fragment.radius - distance > deepest:
                chosen, deepest = index, fragment.radius - distance
    return chosen


@kernel
def _eat_food(state: State, game: int) -> None:
    """All food weighs the same and any fragment outweighs it, so the order of these meals does not matter."""
    rules = state.rules[game]
    for index in range(state.games[game].fragments):
        fragment = state.fragments[game, index]
        y, radius = fragment.y, fragment.radius
        near = columns_near(rules, fragment.x, radius)
        top, bottom = grid_index(y - radius, rules.cells_down), grid_index(y + radius, rules.cells_down)
        for row in range(top, bottom + 1):
            columns = near & int(state.bits[game, row])
            while columns:
                column = lowest_bit(columns)
                columns &= columns - 1
                slot = state.cells[game, row, column]
                while slot != NONE:
                    food = state.food[game, as_index(slot)]
                    if squared_distance(fragment, food) < radius * radius:
                        eater = _eater(state, game, food, rules.food_mass, FOOD_RADIUS, NONE)
                        if eater != NONE:
                            state.fragments[game, eater].mass += rules.food_mass
                            state.players[game, state.fragments[game, eater].owner].score += FOOD_POINTS
                            remove_food(state, game, row, column, slot)
                    slot = food.next


@kernel
def _eat_ejections(state: State, game: int) -> None:
    progress, kept = state.games[game], 0
    for index in range(progress.ejections):
        ejection = state.ejections[game, index]
        # A virus that could take a still ejection has done so already.
        if (ejection.moved or progress.virus_checks) and _feeds_virus(state, game, ejection):
            continue
        eater = NONE
        if _is_in_a_box(state, game, ejection):
            eater = _eater(state, game, ejection, EJECTION_MASS, EJECTION_RADIUS, NONE)
        if eater == NONE:
            if kept != index:
                state.ejections[game, kept] = ejection
            kept += 1
        else:
            fragment = state.fragments[game, eater]
            fragment.mass += EJECTION_MASS
            if fragment.owner != ejection.owner:
                state.players[game, fragment.owner].score += FOOD_POINTS
    progress.ejections = kept


@kernel
def _feeds_virus(state: State, game: int, ejection: Record) -> bool:
    radius, chosen, deepest = state.rules[game].virus_radius, NONE, 0.0
    for index in range(state.games[game].viruses):
        squared = squared_distance(state.viruses[game, index], ejection)
        if squared < radius * radius:
            distance = math.sqrt(squared)
            if covers(radius, EJECTION_RADIUS, distance) and radius - distance > deepest:
                chosen, deepest = index, radius - distance
    if chosen != NONE:
        virus = state.viruses[game, chosen]
        virus.mass += EJECTION_MASS
        # A forecast keeps no angles up to date.
        is_forecast = state.games[game].is_forecast
        virus.feed_angle = math.atan2(ejection.sin, ejection.cos) if is_forecast else ejection.angle
        wake_viruses(state.games[game])
    return chosen != NONE


@kernel
def _eat_fragments(state: State, game: int) -> None:
    at_risk = False
    for player in range(1, state.players.shape[1]):
        own = state.players[game, player]
        for rival in range(player):
            box = state.players[game, rival]
            overlaps_across = (own.left < box.right) & (box.left < own.right)
            if overlaps_across & (own.top < box.bottom) & (box.top < own.bottom):
                for member in range(own.fragments):
                    one = state.fragments[game, state.members[game, player, member]]
                    for rivals_member in range(box.fragments):
                        other = state.fragments[game, state.members[game, rival, rivals_member]]
                        reach = max(one.radius, other.radius)
                        at_risk |= squared_distance(one, other) < reach * reach
    if at_risk:
        _eat_overlapping(state, game)


@rare_kernel
def _eat_overlapping(state: State, game: int) -> None:
    index = 0
    while index < state.games[game].fragments:
        prey = state.fragments[game, index]
        eater = _eater(state, game, prey, prey.mass, prey.radius, prey.owner)
        if eater == NONE:
            index += 1
            continue
        fragment, loser = state.fragments[game, eater], state.players[game, prey.owner]
        points = LAST_FRAGMENT_POINTS if loser.fragments == 1 else FRAGMENT_POINTS
        state.players[game, fragment.owner].score += points
        loser.losses += 1
        fragment.mass, prey.mass = fragment.mass + prey.mass, 0.0
        drop_massless(state, game)
