"""The supply of food, which is the same for every player.

Food lands in sets: a cell and its images under the map's symmetry. The sets are drawn like cards from a
shuffled deck, which is shuffled again when it runs out. A card is the number of its set's first cell. Each
turn adds to a credit, and sets are dealt for as long as the credit pays for them.
"""

import numpy as np

from envs.ants import bits
from envs.ants.rules.draws import draw, image, xy_of
from envs.ants.state import DECK, DRAWN, FOOD, NOBODY, WAITING, WATER, State
from envs.core.grid import offset
from envs.core.grid.paths import BLOCKED, UNSEEN, flood
from envs.core.kernel import Array, Record, allocating_kernel, kernel, rare_kernel
from envs.core.kernel.indices import as_index, signed

OFF_SCRIPT = 2**30
"""The `script_at` of a game whose script named a card that could not be drawn."""

_UNSHUFFLED = -1


@kernel
def draw_settings(settings: Record, status: Record) -> None:
    """Draw the food settings that the config leaves open, from the ranges of the finals."""
    status.food_rate = 5 + draw(status, 7) if settings.food_rate == DRAWN else settings.food_rate
    status.food_turn = 19 + draw(status, 19) if settings.food_turn == DRAWN else settings.food_turn
    status.food_start = 75 + draw(status, 101) if settings.food_start == DRAWN else settings.food_start
    status.food_visible = 3 + draw(status, 3) if settings.food_visible == DRAWN else settings.food_visible


@allocating_kernel
def deal_first(state: State, game: int) -> None:
    """Build the decks, and deal the food that a game starts with."""
    status, neighbours, deck = state.games[game], state.neighbours[game], state.piles[game, DECK]
    rows, columns = state.rules[game].rows, state.rules[game].cols
    group = state.symmetries[game, status.symmetry]
    near, starting = _near_hills(state, game), np.empty(rows * columns, np.int32)
    images = np.empty(len(group), np.int64)
    land = 0
    for card in range(rows * columns):
        x, y = xy_of(card, columns)
        land += not bits.has(state.boards[game, WATER], x, y)
        is_card, is_near = state.cells[game, as_index(y), as_index(x)].hill == NOBODY, False
        for player in range(len(group)):
            cell = images[player] = image(group[player], card, rows, columns)
            is_near |= near[cell] < UNSEEN
            is_card &= cell >= card
            for earlier in range(player if is_card else 0):
                for way in range(4):
                    is_card &= neighbours[cell, way] != images[earlier]
        if is_card:
            deck[status.cards] = card
            status.cards += 1
            if is_near and _set_size(group, card, rows, columns) == len(group):
                starting[status.starting_cards] = card
                status.starting_cards += 1

    in_sight = signed(status.food_visible) * len(group)
    if in_sight:
        status.top = _UNSHUFFLED
        _deal(state, game, starting[: status.starting_cards], in_sight)
    status.top = _UNSHUFFLED
    _deal(state, game, deck[: status.cards], land // status.food_start - in_sight if status.food_start else 0)


@kernel
def supply(state: State, game: int) -> None:
    """Add a turn's credit, and deal the food that it pays for."""
    status = state.games[game]
    status.credit += status.food_rate * state.players.shape[1]
    deck = state.piles[game, DECK, : status.cards]
    status.credit -= status.food_turn * _deal(state, game, deck, status.credit // status.food_turn)


@rare_kernel
def _deal(state: State, game: int, deck: Array, budget: int) -> int:
    """Deal sets while the budget lasts, put down the food that can land, and return the cells dealt."""
    status, waiting, cells = state.games[game], state.piles[game, WAITING], state.cells[game]
    rows, columns = cells.shape
    water, food = state.boards[game, WATER], state.boards[game, FOOD]
    dealt = 0
    while len(deck):
        if status.top != _UNSHUFFLED:
            group, card = state.symmetries[game, status.symmetry], deck[status.top]
            size = _set_size(group, card, rows, columns)
            if dealt + size > budget:
                break
            dealt += size
            for player in range(len(group)):
                at = image(group[player], card, rows, columns)
                x, y = xy_of(at, columns)
                if _is_first(group, card, player, rows, columns) and not bits.has(water, x, y):
                    if not cells[y, x].waiting:
                        waiting[status.waiting] = at
                        status.waiting += 1
                    cells[y, x].waiting += 1
        _turn_up(status, deck, state.script[game])

    still = 0
    for index in range(status.waiting):
        x, y = xy_of(waiting[index], columns)
        if not cells[y, x].ants and not bits.has(food, x, y):
            bits.put(food, x, y)
            status.food += 1
            cells[y, x].waiting -= 1
        waiting[still] = waiting[index]
        still += cells[y, x].waiting > 0
    status.waiting = still
    return dealt


@kernel
def _turn_up(status: Record, deck: Array, script: Array) -> None:
    """Draw the next card, as one step of a shuffle. A scripted game takes the card that its script names."""
    top = status.top = (status.top + 1) % len(deck)
    if status.scripted:
        wanted, chosen = script[status.script_at] if status.script_at < len(script) else -1, signed(top)
        while chosen < len(deck) - 1 and deck[chosen] != wanted:
            chosen += 1
        status.script_at = status.script_at + 1 if deck[chosen] == wanted else OFF_SCRIPT
    else:
        chosen = top + draw(status, len(deck) - top)
    deck[top], deck[chosen] = deck[chosen], deck[top]


@rare_kernel
def _is_first(group: Array, card: int, player: int, rows: int, columns: int) -> bool:
    """Return whether this player's image of a cell differs from those of all earlier players."""
    own, is_first = image(group[player], card, rows, columns), True
    for earlier in range(player):
        is_first &= image(group[earlier], card, rows, columns) != own
    return is_first


@kernel
def _set_size(group: Array, card: int, rows: int, columns: int) -> int:
    """A set has fewer cells than there are players if it lies on a mirror line or a centre of rotation."""
    size = 0
    for player in range(len(group)):
        size += _is_first(group, card, player, rows, columns)
    return size


@allocating_kernel
def _near_hills(state: State, game: int) -> Array:
    """Return distances by cell, which are below `UNSEEN` where a path within sight of a hill leads.

    A hill's search cannot pass cells that an earlier hill's search took. The contest's engine takes the hills
    by owner, and the owners in the order in which they first appear in the map.
    """
    rules, hills = state.rules[game], state.hills[game, : state.games[game].hills]
    rows, columns = rules.rows, rules.cols
    steps, queue = np.empty(rows * columns, np.int32), np.empty(rows * columns, np.int32)
    steps[:] = BLOCKED
    done = 0
    for first in range(len(hills)):
        owner = signed(hills[first].owner)
        for index in range(first, first if done >> owner & 1 else len(hills)):
            hill = hills[index]
            if hill.owner == owner:
                for y in range(rows):
                    for x in range(columns):
                        dx, dy = offset(hill.x, x, columns), offset(hill.y, y, rows)
                        if steps[y * columns + x] >= UNSEEN:
                            is_seen = dx * dx + dy * dy <= rules.viewradius2
                            is_open = is_seen and not bits.has(state.boards[game, WATER], x, y)
                            steps[y * columns + x] = UNSEEN if is_open else BLOCKED
                queue[0], steps[hill.y * columns + hill.x] = hill.y * columns + hill.x, 0
                flood(state.neighbours[game], steps, queue, 1, UNSEEN - 1)
        done |= 1 << owner
    return steps
