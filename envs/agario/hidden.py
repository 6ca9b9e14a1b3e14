"""Makes a whole game of what one player sees.

The enemies' velocities and timers are drawn, and so are the food out of sight, a fragment for each enemy that
does not show, and all later food and viruses. Ejections and viruses lie still. No message tells the scores,
so they begin at 0.
"""

import math

from envs.agario.config import FOOD_PERIOD, FOOD_RADIUS, START_MASS, food_to_come
from envs.agario.rules import fog, opening
from envs.agario.rules.bodies import (
    append_fragment,
    append_virus,
    set_angle,
    set_mass,
    set_velocity,
    take_id,
)
from envs.agario.rules.food import append_food
from envs.agario.state import Sight, State
from envs.core.kernel import Record, kernel, rare_kernel
from envs.core.rng import Key, below, derive, fraction

_FOOD_LIFE = 10 * FOOD_PERIOD  # the ticks that a food lies about before it is eaten, in the bots' games
_ATTEMPTS = 16
_ENEMIES, _UNSEEN, _FOOD, _LATER = range(4)


@rare_kernel
def determinize(sight: Sight, game: int, player: int, state: State, into: int, key: Key) -> bool:
    """See `envs.core.game.Engine.determinize`."""
    counts, progress = sight.counts[game, player], state.games[into]
    if max(counts.ejections, counts.viruses) > state.viruses.shape[1]:
        return False
    begin_from_sight(sight, game, player, state, into, False)
    _add_enemies(sight, game, player, state, into, key)
    _add_objects(sight, game, player, state, into)
    _add_food(sight, game, player, state, into, derive(key, _FOOD))
    for index in range(state.rng.shape[1]):
        state.rng[into, index] = derive(derive(key, _LATER), index)
    progress.rng_index, progress.over = 0, counts.tick >= state.rules[into].ticks
    fog.update_sights(state, into)
    return True


@kernel
def begin_from_sight(
    sight: Sight, game: int, player: int, state: State, into: int, is_forecast: bool
) -> None:
    """Empty a game, and give it the constants and the tick of the sight, and the player's own fragments."""
    counts, progress = sight.counts[game, player], state.games[into]
    state.rules[into] = sight.rules[game]
    opening.clear(state, into)
    progress.tick, progress.is_forecast = counts.tick, is_forecast
    for own in sight.own[game, player, : counts.own]:
        fragment = add_fragment(state, into, player, own, own.vx, own.vy)
        fragment.timer, fragment.flying = own.timer, fragment.speed > fragment.top_speed * (1 + 1e-9)


@kernel
def add_fragment(state: State, game: int, owner: int, known: Record, vx: float, vy: float) -> Record:
    """Add a fragment with the place, mass and number of `known`. The caller sets `timer` and `flying`."""
    fragment = state.fragments[game, append_fragment(state, game, owner)]
    fragment.x, fragment.y, fragment.owner, fragment.number = known.x, known.y, owner, known.number
    set_mass(state.rules[game], fragment, known.mass)
    set_velocity(fragment, vx, vy, state.games[game].is_forecast)
    return fragment


@kernel
def _add_enemies(sight: Sight, game: int, player: int, state: State, into: int, key: Key) -> None:
    """An enemy out of sight weighs between a new player and one and a half times the player."""
    rules, counts, mass = state.rules[into], sight.counts[game, player], 0.0
    for index, enemy in enumerate(sight.enemies[game, player, : counts.enemies]):
        fragment = add_fragment(state, into, enemy.owner, enemy, 0.0, 0.0)
        _draw_motion(rules, fragment, derive(derive(key, _ENEMIES), index))
    for own in sight.own[game, player, : counts.own]:
        mass += own.mass
    for owner in range(state.players.shape[1]):
        if owner != player and not state.players[into, owner].fragments:
            fragment = state.fragments[into, append_fragment(state, into, owner)]
            own_key = derive(derive(key, _UNSEEN), owner)
            spare = max(1.5 * mass - START_MASS, 0.0) if counts.tick else 0.0
            fragment.owner, fragment.number = owner, 0
            set_mass(rules, fragment, START_MASS + spare * fraction(own_key))
            _draw_motion(rules, fragment, derive(own_key, 0))
            _hide(sight, game, player, fragment, fragment.radius, derive(own_key, 1))


@kernel
def _draw_motion(rules: Record, fragment: Record, key: Key) -> None:
    fragment.speed, fragment.flying = fragment.top_speed * fraction(derive(key, 0)), False
    fragment.timer = below(derive(key, 1), rules.fusion_ticks + 1) if fragment.number else 0
    set_angle(fragment, math.tau * fraction(derive(key, 2)))


@kernel
def _add_objects(sight: Sight, game: int, player: int, state: State, into: int) -> None:
    counts, progress, highest = sight.counts[game, player], state.games[into], 0
    for index, seen in enumerate(sight.seen_ejections[game, player, : counts.ejections]):
        ejection, highest = state.ejections[into, index], max(highest, seen.id)
        ejection.x, ejection.y, ejection.id, ejection.owner = seen.x, seen.y, seen.id, seen.owner
        ejection.moved = False
        set_velocity(ejection, 0.0, 0.0, False)
    for index, virus in enumerate(sight.seen_viruses[game, : counts.viruses]):
        append_virus(state, into, virus.x, virus.y, 0.0, 0.0)
        state.viruses[into, index].mass, state.viruses[into, index].id = virus.mass, virus.id
        highest = max(highest, virus.id)
    progress.ejections, progress.next_id = counts.ejections, highest + 1


@kernel
def _add_food(sight: Sight, game: int, player: int, state: State, into: int, key: Key) -> None:
    """The list must keep room for all food that is still to come."""
    counts, progress = sight.counts[game, player], state.games[into]
    for seen in sight.seen_food[game, player, : counts.food]:
        append_food(state, into, seen.x, seen.y, take_id(progress))
    for index in range(counts.food, min(food_to_come(min(counts.tick, _FOOD_LIFE)), state.food.shape[1])):
        food = state.food[into, progress.food_slots]
        if _hide(sight, game, player, food, FOOD_RADIUS, derive(key, index)):
            append_food(state, into, food.x, food.y, take_id(progress))


@kernel
def _hide(sight: Sight, game: int, player: int, body: Record, radius: float, key: Key) -> bool:
    """Put a body in a random place, and return whether that is out of the player's sight."""
    rules = sight.rules[game]
    for attempt in range(_ATTEMPTS):
        body.x = radius + max(rules.width - 2 * radius, 0.0) * fraction(derive(key, 2 * attempt))
        body.y = radius + max(rules.height - 2 * radius, 0.0) * fraction(derive(key, 2 * attempt + 1))
        if not fog.is_in_sight(sight, game, player, body, radius + 2 * fog.SIGHT_OFFSET):
            return True
    return False
