"""The start of a Halite game."""

from collections.abc import Sequence

from numpy.typing import ArrayLike

from envs.core.kernel import rare_kernel
from envs.halite.rules import ending, maps
from envs.halite.rules.inspiration import inspire
from envs.halite.state import FREE, NOBODY, State


@rare_kernel
def new_game(state: State, game: int, seed: int) -> None:
    """Start a game on the map of a seed. Each player has its starting bank and no ship."""
    maps.generate(state, game, seed)
    status = state.games[game]
    status.turn = status.ships = status.next_ship = status.dropoffs = status.touched = 0
    status.finished = False
    for owner in range(state.players.shape[1]):
        player = state.players[game, owner]
        player.bank = state.rules[game].starting_bank
        player.deposited = player.ships = player.slots = player.last_turn_alive = player.constructs = 0
        player.spawns = player.has_ordered = player.at_fault = player.terminated = player.out = False
        state.cells[game, player.y, player.x].owner = owner
        for slot in range(state.ships.shape[2]):
            state.ships[game, owner, slot].status = FREE
    ending.record_scores(state, game, 0)
    inspire(state, game)


def set_map(state: State, halite: ArrayLike, shipyards: Sequence[Sequence[int]]) -> None:
    """Give game 0 a ready map: its halite by row and column, and each shipyard's x and y."""
    state.cells["halite"][0], state.cells["owner"][0] = halite, NOBODY
    for owner, (x, y) in enumerate(shipyards):
        state.players[0, owner].x, state.players[0, owner].y = x, y
        state.cells[0, y, x].owner = owner
