"""Makes a whole game of what one player has seen.

Unexplored cells count as land. The seats of the players that it has met, and all later food, are drawn. So
are hidden food, hills and ants, until every rival has as many hills and ants as the player.
"""

import numpy as np

from envs.ants import bits, fixed_map
from envs.ants.fixed_map import ANT, ANT_ON_HILL, HILL, LAND, MAX_PLAYERS
from envs.ants.rules import opening, turn
from envs.ants.rules.draws import draw
from envs.ants.state import ALIVE, EXPLORED, FOOD, LAYERS, NOBODY, VISIBLE, WATER, Sight, State
from envs.core.kernel import Array, allocating_kernel, kernel, rare_kernel
from envs.core.kernel.arrays import copy_items
from envs.core.kernel.indices import signed
from envs.core.rng import Key, below, derive

_CELLS_A_FOOD = 125  # in the middle of the contest's range for a new game
_SEATS, _FOOD, _PLACES, _LATER = range(4)
_HILLS, _RAZED, _ANTS = range(3)


@allocating_kernel
def determinize(sight: Sight, game: int, player: int, state: State, into: int, key: Key) -> bool:
    """See `envs.core.game.Engine.determinize`."""
    colony, status, (seats, slots) = sight.colonies[game, player], state.games[into], state.ants.shape[1:]
    if max(colony.slots, colony.enemies + colony.dead) > slots:
        return False
    seat_of = np.empty(seats, np.int64)  # by the number that the player has given each rival
    for number in range(seats):
        seat_of[number] = (player + number) % seats
        other = 1 + below(derive(derive(key, _SEATS), number), number) if number else 0
        seat_of[number], seat_of[other] = seat_of[other], seat_of[number]
    glyphs, counts = np.empty(state.cells.shape[1:], np.uint8), np.zeros((3, seats), np.int64)
    _draw_ground(sight.layers[game, player], glyphs, derive(key, _FOOD))
    _put_seen(sight, game, player, seat_of, glyphs, counts)
    _draw_rivals(
        sight.layers[game, player], player, state.hills.shape[1], glyphs, counts, derive(key, _PLACES)
    )

    state.rules[into], status.key, status.draws = sight.rules[game], derive(key, _LATER), 0
    status.symmetry = draw(status, state.symmetries.shape[1])
    opening.stage(state, into, glyphs)
    status.turn = colony.turn
    for seat, owner in enumerate(state.players[into]):
        owner.score, owner.last_turn = counts[_HILLS, player] - counts[_RAZED, seat], colony.turn
    _restore_ants(sight, game, player, state, into)
    turn.conclude(state, into)
    _restore_memory(sight, game, player, state, into, seat_of)
    return True


@kernel
def _draw_ground(layers: Array, glyphs: Array, key: Key) -> None:
    for y in range(glyphs.shape[0]):
        for x in range(glyphs.shape[1]):
            is_drawn = below(derive(key, y * glyphs.shape[1] + x), _CELLS_A_FOOD) == 0
            has_food = bits.has(layers[FOOD], x, y) if bits.has(layers[EXPLORED], x, y) else is_drawn
            glyphs[y, x] = (
                fixed_map.WATER if bits.has(layers[WATER], x, y) else fixed_map.FOOD if has_food else LAND
            )


@kernel
def _put_seen(sight: Sight, game: int, player: int, seat_of: Array, glyphs: Array, counts: Array) -> None:
    colony = sight.colonies[game, player]
    for hill in sight.known_hills[game, player, : colony.hills]:
        counts[_HILLS, seat_of[hill.owner]] += 1
        counts[_RAZED, seat_of[hill.owner]] += not hill.standing
        if hill.standing:
            glyphs[hill.y, hill.x] = HILL + seat_of[hill.owner]
    for ant in sight.ants[game, player, : colony.slots]:
        if ant.status == ALIVE:
            _put_ant(glyphs, counts, player, signed(ant.x), signed(ant.y))
    for enemy in sight.sightings[game, player, : colony.enemies]:
        _put_ant(glyphs, counts, seat_of[enemy.owner], signed(enemy.x), signed(enemy.y))


@kernel
def _put_ant(glyphs: Array, counts: Array, seat: int, x: int, y: int) -> None:
    glyphs[y, x] = seat + (ANT_ON_HILL if glyphs[y, x] == HILL + seat else ANT)
    counts[_ANTS, seat] += 1


@kernel
def _draw_rivals(layers: Array, player: int, most_hills: int, glyphs: Array, counts: Array, key: Key) -> None:
    """A hill can hide only where the player has never looked, and an ant wherever it does not look now."""
    for seat in range(counts.shape[1]):
        for _ in range(min(counts[_HILLS, player] - counts[_HILLS, seat], most_hills - counts[_HILLS].sum())):
            key = derive(key, 0)
            counts[_HILLS, seat] += _hide(glyphs, layers[EXPLORED], HILL + seat, key)
        for _ in range(counts[_ANTS, player] - counts[_ANTS, seat]):
            key = derive(key, 0)
            _hide(glyphs, layers[VISIBLE], ANT + seat, key)


@rare_kernel
def _hide(glyphs: Array, seen: Array, glyph: int, key: Key) -> bool:
    """Put a glyph on a random cell of bare land outside `seen`, and return whether one was found."""
    for attempt in range(glyphs.size):
        y, x = divmod(below(derive(key, 1 + attempt), glyphs.size), glyphs.shape[1])
        if glyphs[y, x] == LAND and not bits.has(seen, x, y):
            glyphs[y, x] = glyph
            return True
    return False


@kernel
def _restore_ants(sight: Sight, game: int, player: int, state: State, into: int) -> None:
    """Give the player's ants their real slots, ids and orders, so that its rows are the real ones."""
    colony, owner = sight.colonies[game, player], state.players[into, player]
    state.colonies[into, player].slots = colony.slots
    for slot in range(colony.slots):
        state.ants[into, player, slot] = ant = sight.ants[game, player, slot]
        owner.births = max(owner.births, ant.id // MAX_PLAYERS + 1)
        if ant.status == ALIVE:
            turn.occupy(state, into, player, slot)


@kernel
def _restore_memory(sight: Sight, game: int, player: int, state: State, into: int, seat_of: Array) -> None:
    colony = state.colonies[into, player] = sight.colonies[game, player]
    for layer in range(LAYERS):
        known = sight.layers[game, player, layer]
        copy_items(state.layers[into, player, layer], 0, known, 0, known.size)
    copy_items(state.known_hills[into, player], 0, sight.known_hills[game, player], 0, colony.hills)
    copy_items(
        state.sightings[into, player], 0, sight.sightings[game, player], 0, colony.enemies + colony.dead
    )
    for number, seat in enumerate(seat_of):
        state.numbers[into, player, seat] = number if number <= colony.met else NOBODY
