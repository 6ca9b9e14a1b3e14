"""A whole Halite game as planes, as `envs.core.game.Boards`. Nothing is hidden, so a board is the state."""

from envs.core.grid.drawing import Drawing, as_floats, fill, mark, named_planes, owners, put, seats_after
from envs.core.kernel import Array, kernel, rare_kernel
from envs.core.kernel.indices import as_index
from envs.core.view import Layout
from envs.halite.config import Config
from envs.halite.state import AFLOAT, FIRST_SHIP, NOBODY, SHIPYARD, State

HALITE, PROGRESS, FIRST_PLAYER = range(3)
SHIPS, CARGO, STRUCTURES, BANK = range(4)
OWN_PLANES = 4

_BANK_IN_HOLDS = 100
_TOP_BANK = 2.55  # one step of a byte is then one hold


def overview(state: State, game: int) -> Array:
    """Return one whole game as float32 planes of shape (2 + 4 * players, height, width).

    The first two planes are shared:

    - 0: the halite of each cell, divided by `max_cargo`.
    - 1: everywhere, the turns played divided by the turn limit.

    Player p then has four planes, from plane `2 + 4 * p` on:

    - Ships: 1 on each of its ships.
    - Cargo: on each of its ships, the cargo divided by `max_cargo`.
    - Structures: 1 on its shipyard and its dropoffs.
    - Bank: everywhere, its bank divided by `100 * max_cargo`.
    """
    planes = FIRST_PLAYER + state.players.shape[1] * OWN_PLANES
    return as_floats(draw_state, state, game, (planes, *state.cells.shape[1:]))


def state_layout(config: Config) -> Layout:
    own = [
        f"{who} {what}" for who in owners(config.players) for what in ("ships", "cargo", "structures", "bank")
    ]
    return named_planes(["halite", "progress", *own], config.height, config.width, ("progress", "bank"))


@kernel
def draw_state(state: State, game: int, player: int, out: Drawing, follows: bool) -> None:
    rules, status, players = state.rules[game], state.games[game], state.players.shape[1]
    if follows:
        for index in range(status.touched):
            position = state.touched[game, index]
            _draw_cell(state, game, player, out, position.y, position.x)
    else:
        _draw_map(state, game, player, out)
    fill(out, PROGRESS, status.turn / rules.turn_limit)
    for owner in range(players):
        first = FIRST_PLAYER + OWN_PLANES * seats_after(player, owner, players)
        fill(
            out, first + BANK, state.players[game, owner].bank / (_BANK_IN_HOLDS * rules.max_cargo), _TOP_BANK
        )
        for index in range(state.players[game, owner].slots):
            ship = state.ships[game, owner, index]
            if ship.status == AFLOAT:
                mark(out, first + SHIPS, ship.y, ship.x, 1.0)
                mark(out, first + CARGO, ship.y, ship.x, ship.cargo / rules.max_cargo)


@rare_kernel
def _draw_map(state: State, game: int, player: int, out: Drawing) -> None:
    for y in range(state.cells.shape[1]):
        for x in range(state.cells.shape[2]):
            _draw_cell(state, game, player, out, y, x)


@kernel
def _draw_cell(state: State, game: int, player: int, out: Drawing, y: int, x: int) -> None:
    cell = state.cells[game, as_index(y), as_index(x)]
    put(out, HALITE, y, x, cell.halite / state.rules[game].max_cargo)
    if cell.owner != NOBODY:
        first = FIRST_PLAYER + OWN_PLANES * seats_after(player, cell.owner, state.players.shape[1])
        put(out, first + STRUCTURES, y, x, 1.0)


board_layout, draw_board = state_layout, draw_state


@kernel
def cell(sight: State, game: int, player: int, slot: int) -> tuple[int, int]:
    if slot == SHIPYARD:
        return sight.players[game, player].y, sight.players[game, player].x
    ship = sight.ships[game, player, slot - FIRST_SHIP]
    return ship.y, ship.x
