"""The start of a game: the map, the first ants and the first food."""

from envs.ants import bits, fixed_map
from envs.ants.fixed_map import ANT, ANT_ON_HILL, HILL, MAX_PLAYERS
from envs.ants.rules import food, maps
from envs.ants.rules.draws import draw
from envs.ants.rules.turn import add_ant, conclude
from envs.ants.state import FIXED_MAP, FOOD, FREE, NOBODY, SURVIVED, UNDER_WAY, WATER, State
from envs.core.kernel import Array, allocating_kernel, kernel
from envs.core.kernel.indices import signed
from envs.core.rng import derive

_STREAM = 0xA275


@kernel
def new_game(state: State, game: int, seed: int) -> None:
    """Start a game. It depends only on the config and the seed."""
    set_up(state, game, seed)
    conclude(state, game)


@allocating_kernel
def set_up(state: State, game: int, seed: int) -> None:
    """Lay out a map with its ants and food. The players see nothing until `turn.conclude` is called."""
    status, settings = state.games[game], state.settings[game]
    _clear(state, game)
    status.key = derive(_STREAM, seed)
    if settings.generator != FIXED_MAP:
        maps.generate(state, game)
    elif not status.scripted:
        status.symmetry = draw(status, state.symmetries.shape[1])
    _lay_out(state, game)
    food.draw_settings(settings, status)
    if settings.food:
        food.deal_first(state, game)


@allocating_kernel
def stage(state: State, game: int, glyphs: Array) -> None:
    """Like `set_up`, with the water, hills, ants and food of `glyphs`: uint8, shape (rows, columns).

    The game keeps its random numbers and its symmetry, and a later `new_game` still finds its own map.
    """
    status, settings = state.games[game], state.settings[game]
    is_staged, settings.staged = settings.staged, True
    _clear(state, game)
    _swap_glyphs(state.cells[game], glyphs)
    _lay_out(state, game)
    _swap_glyphs(state.cells[game], glyphs)
    settings.staged = is_staged
    food.draw_settings(settings, status)
    status.food_start = status.food_visible = 0
    if settings.food:
        food.deal_first(state, game)


@kernel
def _swap_glyphs(cells: Array, glyphs: Array) -> None:
    for y in range(cells.shape[0]):
        for x, cell in enumerate(cells[y]):
            cell.glyph, glyphs[y, x] = glyphs[y, x], cell.glyph


@kernel
def _clear(state: State, game: int) -> None:
    status = state.games[game]
    status.draws = status.credit = status.turn = status.food = status.hills = status.waiting = 0
    status.cards = status.starting_cards = status.top = status.lead_turns = status.deaths = 0
    status.leader, status.reason = NOBODY, UNDER_WAY
    state.boards[game] = state.layers[game] = 0
    state.numbers[game] = NOBODY
    for player in range(state.players.shape[1]):
        colony, owner = state.colonies[game, player], state.players[game, player]
        for slot in range(colony.slots):
            state.ants[game, player, slot].status = FREE
        colony.ants = colony.slots = colony.hills = colony.met = state.numbers[game, player, player] = 0
        owner.bonus = owner.hive = owner.hills = owner.births = owner.last_turn = 0
        owner.status, owner.silent = SURVIVED, False


@kernel
def _lay_out(state: State, game: int) -> None:
    status, is_staged, has_ants = state.games[game], state.settings[game].staged, False
    for y in range(state.cells.shape[1]):
        for x, cell in enumerate(state.cells[game, y]):
            cell.waiting, cell.ants, cell.hill = 0, 0, NOBODY
            glyph = signed(cell.glyph)
            if glyph == fixed_map.WATER:
                bits.put(state.boards[game, WATER], x, y)
            elif glyph == fixed_map.FOOD and is_staged:
                bits.put(state.boards[game, FOOD], x, y)
                status.food += 1
            elif HILL <= glyph < ANT_ON_HILL + MAX_PLAYERS:
                hill = state.hills[game, status.hills]
                hill.x, hill.y, hill.owner = x, y, glyph - (ANT_ON_HILL if glyph >= ANT_ON_HILL else HILL)
                hill.touched, hill.razed, hill.charged = 0, False, False
                state.players[game, hill.owner].hills += 1
                cell.hill = status.hills
                status.hills += 1
            if glyph >= ANT_ON_HILL and is_staged:
                add_ant(state, game, glyph - (ANT if glyph >= ANT else ANT_ON_HILL), x, y)
                has_ants = True
    for hill in state.hills[game, : 0 if has_ants else status.hills]:
        add_ant(state, game, signed(hill.owner), signed(hill.x), signed(hill.y))
    for player in range(state.players.shape[1]):
        state.players[game, player].score = state.players[game, 0].hills
