"""A whole Ants game as the planes of `envs.core.game.Boards`, with fog and without."""

from envs.ants import bits
from envs.ants.config import Config
from envs.ants.state import ALIVE, EXPLORED, FOOD, VISIBLE, WATER, Sight, State
from envs.core.grid.drawing import Drawing, as_floats, fill, mark, named_planes, owners, put, seats_after
from envs.core.kernel import Array, kernel, rare_kernel
from envs.core.view import Layout

PROGRESS, FIRST_PLAYER = 2, 3  # the first two planes have the numbers of the bit boards WATER and FOOD

_FULL_HIVE = 100


def overview(state: State, game: int) -> Array:
    """Return one whole game without fog, as float32 planes of shape (3 + 3 * players, rows, cols).

    With P players, the planes are:

    - 0: 1 on water.
    - 1: 1 on food.
    - 2: everywhere the share of the turn limit that has been played.
    - 3 + p: 1 on the ants of player p.
    - 3 + P + p: 1 on the standing hills of player p.
    - 3 + 2P + p: everywhere the food in the hive of player p, divided by 100.
    """
    return as_floats(
        draw_state, state, game, (FIRST_PLAYER + 3 * state.players.shape[1], *state.cells.shape[1:])
    )


def _names(config: Config, *kinds: str) -> list[str]:
    return [
        "water",
        "food",
        "progress",
        *(f"{who} {what}" for what in kinds for who in owners(config.players)),
    ]


def state_layout(config: Config) -> Layout:
    return named_planes(_names(config, "ants", "hills", "hive"), *config.shape, ("progress", "hive"))


def board_layout(config: Config) -> Layout:
    return named_planes(
        [*_names(config, "ants", "hills"), "visible", "explored"], *config.shape, ("progress",)
    )


@kernel
def draw_state(state: State, game: int, player: int, out: Drawing, follows: bool) -> None:
    players = state.players.shape[1]
    if not follows:
        _put_bits(out, WATER, state.boards[game, WATER])
    _mark_bits(out, FOOD, state.boards[game, FOOD])
    fill(out, PROGRESS, state.games[game].turn / max(state.rules[game].turn_limit, 1))
    for owner in range(players):
        plane = FIRST_PLAYER + seats_after(player, owner, players)
        _mark_ants(state, game, owner, out, plane)
        fill(out, plane + 2 * players, state.players[game, owner].hive / _FULL_HIVE)
    for index in range(state.games[game].hills):
        hill = state.hills[game, index]
        if not hill.razed:
            mark(out, FIRST_PLAYER + players + seats_after(player, hill.owner, players), hill.y, hill.x, 1.0)


@kernel
def draw_board(sight: Sight, game: int, player: int, out: Drawing, follows: bool) -> None:
    """Rivals come in the order in which the player met them, since it is not told their seats."""
    colony, layers, players = (
        sight.colonies[game, player],
        sight.layers[game, player],
        sight.colonies.shape[1],
    )
    _put_bits(out, WATER, layers[WATER])
    _mark_bits(out, FOOD, layers[FOOD])
    fill(out, PROGRESS, colony.turn / max(sight.rules[game].turn_limit, 1))
    _mark_ants(sight, game, player, out, FIRST_PLAYER)
    for index in range(colony.enemies):
        enemy = sight.sightings[game, player, index]
        mark(out, FIRST_PLAYER + enemy.owner, enemy.y, enemy.x, 1.0)
    for index in range(colony.hills):
        hill = sight.known_hills[game, player, index]
        if hill.standing:
            mark(out, FIRST_PLAYER + players + hill.owner, hill.y, hill.x, 1.0)
    _put_bits(out, FIRST_PLAYER + 2 * players, layers[VISIBLE])
    _put_bits(out, FIRST_PLAYER + 2 * players + 1, layers[EXPLORED])


@kernel
def _mark_ants(sight: Sight | State, game: int, owner: int, out: Drawing, plane: int) -> None:
    for slot in range(sight.colonies[game, owner].slots):
        ant = sight.ants[game, owner, slot]
        if ant.status == ALIVE:
            mark(out, plane, ant.y, ant.x, 1.0)


@rare_kernel
def _put_bits(out: Drawing, plane: int, board: Array) -> None:
    for y in range(out.height):
        for x in range(out.width):
            put(out, plane, y, x, 1.0 if bits.has(board, x, y) else 0.0)


@kernel
def _mark_bits(out: Drawing, plane: int, board: Array) -> None:
    for y in range(board.shape[0]):
        for index in range(board.shape[1]):
            word = board[y, index]
            while word:
                bit, word = bits.pop_lowest(word)
                mark(out, plane, y, index * bits.WORD + bit, 1.0)


@kernel
def cell(sight: Sight, game: int, player: int, slot: int) -> tuple[int, int]:
    ant = sight.ants[game, player, slot]
    return ant.y, ant.x


def water_shares(state: State) -> Array:
    """Return for each game the percentage of its map that is water."""
    return 100 * bits.unpacked(state.boards[:, WATER], state.cells.shape[2]).mean(axis=(1, 2))
