"""Inspiration: a ship with enough rival ships nearby mines more.

The rival ships near each cell are counted in `State.rivalry`, with one bit for each cell, so that one
operation counts a ship for a whole row of the map.
"""

from envs.core.grid import offset, wrap
from envs.core.kernel import Array, Record, kernel
from envs.core.kernel.indices import around, signed, unsigned
from envs.halite.state import AFLOAT, WORD, State

_CONTEST_RADIUS, _CONTEST_SHIPS = 4, 2
_NONE, _ONE = unsigned(0), unsigned(1)


@kernel
def inspire(state: State, game: int) -> None:
    """Decide which ships are inspired in the next turn."""
    rules, players = state.rules[game], state.players.shape[1]
    if not rules.inspiration:
        return
    state.rivalry[game] = _NONE if rules.inspiration_ships else ~_NONE
    for owner in range(players):
        for rival in range(players):
            if rival != owner:
                _count_fleet(state, game, rival, state.rivalry[game, owner])
        for slot in range(state.players[game, owner].slots):
            ship = state.ships[game, owner, slot]
            ship.inspired = inspires(state, game, owner, ship.x, ship.y)


@kernel
def inspires(state: State, game: int, owner: int, x: int, y: int) -> bool:
    """Whether a ship of this player is inspired on a cell, with the rivals where they are now."""
    bits = inspiring_bits(state, game, owner, y, unsigned(x) // unsigned(WORD))
    return bool(bits >> unsigned(x & WORD - 1) & _ONE)


@kernel
def inspiring_bits(state: State, game: int, owner: int, y: int, word: int) -> int:
    """Return `inspires` for the 64 cells of row y from column `64 * word` on, as one bit each."""
    last_level = unsigned(state.rivalry.shape[4] - 1)
    return state.rivalry[unsigned(game), unsigned(owner), unsigned(y), word, last_level]


@kernel
def _count_fleet(state: State, game: int, owner: int, rivalry: Array) -> None:
    rules = state.rules[game]
    radius, depth = signed(rules.inspiration_radius), rivalry.shape[2]
    fits_a_word = 2 * radius < min(rules.width, rules.height) and rules.width <= WORD
    is_contest = fits_a_word and radius == _CONTEST_RADIUS and depth == _CONTEST_SHIPS
    for slot in range(state.players[game, owner].slots):
        ship = state.ships[game, owner, slot]
        if ship.status != AFLOAT:
            continue
        if is_contest:  # as constants, so that the loops unroll
            _count_by_rows(rules, rivalry, ship, _CONTEST_RADIUS, _CONTEST_SHIPS)
        elif fits_a_word:
            _count_by_rows(rules, rivalry, ship, radius, depth)
        else:
            _count_by_offsets(rules, rivalry, ship, radius, depth)


@kernel
def _count_by_rows(rules: Record, rivalry: Array, ship: Record, radius: int, depth: int) -> None:
    x, y, width, height = signed(ship.x), signed(ship.y), signed(rules.width), signed(rules.height)
    cells = _NONE
    for reach in range(radius + 1):
        cells |= _ONE << around(x - reach, width) | _ONE << around(x + reach, width)
        _count(rivalry, around(y + reach - radius, height), 0, cells, depth)
        if reach < radius:
            _count(rivalry, around(y - reach + radius, height), 0, cells, depth)


@kernel
def _count_by_offsets(rules: Record, rivalry: Array, ship: Record, radius: int, depth: int) -> None:
    """Count one cell at a time, as the official engine does. On a tiny map a ship counts several times."""
    for dy in range(-radius, radius + 1):
        for dx in range(-radius, radius + 1):
            x, y = wrap(ship.x + dx, rules.width), wrap(ship.y + dy, rules.height)
            if abs(offset(ship.x, x, rules.width)) + abs(offset(ship.y, y, rules.height)) <= radius:
                _count(rivalry, unsigned(y), x // WORD, _ONE << unsigned(x % WORD), depth)


@kernel
def _count(rivalry: Array, y: int, word: int, cells: int, depth: int) -> None:
    """Add one ship to the count of each cell whose bit is set in `cells`."""
    for more_than in range(depth):
        before = rivalry[y, word, more_than]
        rivalry[y, word, more_than] = before | cells
        cells &= before
