"""The engine of the scenario `halite-solo`. `envs.core.game.Engine` describes each function.

It plays the full rules with one player, whose only unit is its ship, in slot 0.
"""

from envs.core import defaults
from envs.core.kernel import Array, kernel, rare_kernel
from envs.core.kernel.arrays import prefetch
from envs.core.kernel.indices import as_index
from envs.core.wire import NO_ANSWER
from envs.halite import state as arrays
from envs.halite.config import SoloConfig
from envs.halite.rules import ending, opening, orders, turn
from envs.halite.state import STAY, State

SEATS = 1


def seats(config: SoloConfig) -> int:
    return SEATS


def new_state(config: SoloConfig, games: int, slots: int) -> State:
    return arrays.new_state(config.rules, games, slots)


sight = defaults.sight


@rare_kernel
def reset(state: State, game: int, seed: int) -> None:
    """Start a game and play its first turn, which spawns the ship."""
    opening.new_game(state, game, seed)
    state.players[game, 0].spawns = True
    play(state, game)


slots_needed, slots_used = defaults.slots_needed, defaults.slots_used
unit_id, must_act = defaults.unit_id, defaults.must_act


@kernel
def mask(sight: State, game: int, player: int, slot: int, out: Array) -> None:
    can_move = orders.can_move(sight, game, sight.ships[game, player, slot])
    for direction in range(STAY):
        out[direction] = can_move
    out[STAY] = True


@kernel
def order(state: State, game: int, player: int, slot: int, action: int) -> None:
    if action == NO_ANSWER:
        state.players[game, player].at_fault = True
        return
    state.ships[game, player, slot].order = action
    # The maps of a batch do not fit in the CPU's cache, so fetch the cells around a later game's ship now.
    games, height, width = state.cells.shape
    following = as_index(min(game + 2, games - 1))
    ship = state.ships[following, player, slot]
    for dy in range(-1, 2):
        prefetch(state.cells, (following * height + ship.y + dy) * width + ship.x)


@kernel
def play(state: State, game: int) -> None:
    # This is always true. Testing it lets the compiler drop the rules' loops over players and ships.
    if state.players.shape[1] == 1 and state.ships.shape[1] == 1 and state.ships.shape[2] == 1:
        turn.play_turn(state, game)


@kernel
def gain(state: State, game: int, player: int, slot: int) -> float:
    return float(state.ships[game, player, slot].delivered)


@kernel
def potential(state: State, game: int, player: int, slot: int) -> float:
    return float(state.ships[game, player, slot].cargo)


is_over = ending.is_over
is_time_up = ending.is_time_up
turns = ending.turns


@kernel
def score(state: State, game: int, player: int) -> int:
    """The score is the halite delivered. It leaves out the starting bank and the price of the ship."""
    owner = state.players[game, player]
    return 0 if owner.terminated else owner.deposited


@kernel
def rank(state: State, game: int, player: int) -> int:
    return 1
