"""Agario as an `envs.core.game.Engine`. A player is one unit, and a turn is `repeat` ticks."""

from envs.agario import copies, hidden, orders
from envs.agario import state as arrays
from envs.agario.config import MAX_FRAGMENTS, MAX_PLAYERS, SET
from envs.agario.orders import DIRECTIONS
from envs.agario.rules import ending, opening, turn
from envs.agario.state import COAST, EJECT, MOVE, OBJECTS_PER_SLOT, SPLIT, Sight, State
from envs.core import defaults
from envs.core.game import NO_UNIT
from envs.core.kernel import Array, kernel
from envs.core.wire import NO_ANSWER

_POINTS_PER_MASS = 0.1


seats = defaults.seats


new_state = arrays.new_state
sight = arrays.sight
slots_used = defaults.slots_used
must_act = defaults.must_act
reset = opening.new_game
play = turn.play_turn
is_over, is_time_up, score, rank = ending.is_over, ending.is_time_up, ending.score, ending.rank
determinize, copy_game = hidden.determinize, copies.copy_game


@kernel
def slots_needed(state: State, game: int) -> int:
    """In a turn, each fragment ejects at most once, and a virus divides only after eating an ejection."""
    objects = state.games[game].ejections + state.games[game].viruses
    return (objects + MAX_PLAYERS * MAX_FRAGMENTS + SET) // OBJECTS_PER_SLOT + 1


@kernel
def unit_id(state: State, game: int, player: int, slot: int) -> int:
    return player if state.counts[game, player].own else NO_UNIT


@kernel
def mask(sight: Sight, game: int, player: int, slot: int, out: Array) -> None:
    splits, ejects = orders.abilities(sight, game, player)
    for direction in range(DIRECTIONS):
        out[MOVE * DIRECTIONS + direction] = True
        out[SPLIT * DIRECTIONS + direction] = splits
        out[EJECT * DIRECTIONS + direction] = ejects


@kernel
def order(state: State, game: int, player: int, slot: int, action: int) -> None:
    if action == NO_ANSWER:
        state.players[game, player].command = COAST
    else:
        x, y, command = orders.command_of_action(state, game, player, action)
        turn.give_command(state, game, player, x, y, command)


@kernel
def steer(state: State, game: int, player: int, slot: int, control: Array) -> None:
    x, y, command = orders.command_of_control(state, game, player, control)
    turn.give_command(state, game, player, x, y, command)


@kernel
def gain(state: State, game: int, player: int, slot: int) -> float:
    """The points that the player scored in the last turn."""
    return float(state.players[game, player].score - state.players[game, player].last_score)


@kernel
def bonus(state: State, game: int, player: int, slot: int) -> float:
    """`death_bonus` for losing the last fragment, and `loss_bonus` for each other one."""
    progress, loser = state.games[game], state.players[game, player]
    deaths = int(loser.losses > 0 and loser.fragments == 0)
    return deaths * progress.death_bonus + (loser.losses - deaths) * progress.loss_bonus


@kernel
def player_potential(state: State, game: int, player: int) -> float:
    """A tenth of the player's mass."""
    return _POINTS_PER_MASS * orders.centre(state, game, player)[2]


@kernel
def potential(state: State, game: int, player: int, slot: int) -> float:
    return player_potential(state, game, player)


@kernel
def turns(state: State, game: int) -> int:
    return -(-state.games[game].tick // state.rules[game].turn_ticks)
