"""`halite-solo`: the whole rule set with one ship and an idle opponent, as an `envs.core.game.Engine`."""

from envs.core import defaults
from envs.core.kernel import Array, kernel, rare_kernel
from envs.core.kernel.arrays import prefetch
from envs.core.kernel.indices import as_index
from envs.core.wire import NO_ANSWER
from envs.halite import state as arrays
from envs.halite.config import SoloConfig
from envs.halite.rules import turn
from envs.halite.state import STAY, State

SEATS = 1


def seats(config: SoloConfig) -> int:
    return SEATS


def new_state(config: SoloConfig, games: int, slots: int) -> State:
    return arrays.new_state(config.rules, games, slots)


def sight(state: State) -> State:
    return state


@rare_kernel
def reset(state: State, game: int, seed: int) -> None:
    turn.new_game(state, game, seed)
    state.players[game, 0].spawns = True
    play(state, game)


slots_needed, slots_used = defaults.slots_needed, defaults.slots_used
unit_id, must_act = defaults.unit_id, defaults.must_act


@kernel
def mask(sight: State, game: int, player: int, slot: int, out: Array) -> None:
    ship = sight.ships[game, player, slot]
    cost = turn.move_cost(sight.rules[game], turn.cell_of(sight, game, ship).halite, ship.inspired)
    can_move = ship.cargo >= cost
    for direction in range(STAY):
        out[direction] = can_move
    out[STAY] = True


@kernel
def order(state: State, game: int, player: int, slot: int, action: int) -> None:
    if action == NO_ANSWER:
        state.players[game, player].at_fault = True
        return
    state.ships[game, player, slot].order = action
    # The maps of a batch do not fit the cache, and a lone ship has no other work to hide the wait.
    games, height, width = state.cells.shape
    following = as_index(min(game + 2, games - 1))
    ship = state.ships[following, player, slot]
    for dy in range(-1, 2):
        prefetch(state.cells, (following * height + ship.y + dy) * width + ship.x)


@kernel
def play(state: State, game: int) -> None:
    # Always true. Told so, the compiler drops the rules' loops over players.
    if state.players.shape[1] == 1 and state.ships.shape[1] == 1 and state.ships.shape[2] == 1:
        turn.play_turn(state, game)


@kernel
def gain(state: State, game: int, player: int, slot: int) -> float:
    return float(state.ships[game, player, slot].delivered)


@kernel
def potential(state: State, game: int, player: int, slot: int) -> float:
    return float(state.ships[game, player, slot].cargo)


@kernel
def is_over(state: State, game: int) -> bool:
    return state.games[game].finished


@kernel
def is_time_up(state: State, game: int) -> bool:
    return state.games[game].turn >= state.rules[game].turn_limit


@kernel
def turns(state: State, game: int) -> int:
    return state.games[game].turn


@kernel
def score(state: State, game: int, player: int) -> int:
    owner = state.players[game, player]
    return 0 if owner.terminated else owner.deposited


@kernel
def rank(state: State, game: int, player: int) -> int:
    return 1
