"""Ants as an `envs.core.game.Engine`. A unit is an ant, and the rules are in `rules/`."""

from envs.ants import hidden
from envs.ants import state as arrays
from envs.ants.rules import ending, opening, orders, turn
from envs.ants.rules.ending import RAZING_GAIN
from envs.ants.state import ALIVE, DEAD, State
from envs.core import defaults
from envs.core.game import NO_UNIT
from envs.core.grid import distance
from envs.core.kernel import kernel
from envs.core.wire import NO_ANSWER

_RAID_POTENTIAL, _RAID_STEPS, _DEFENCE_STEPS = 0.5, 64, 12

seats, must_act = defaults.seats, defaults.must_act
new_state, sight = arrays.new_state, arrays.sight
reset, mask, play = opening.new_game, orders.legal_orders, turn.play_turn
is_over, is_time_up, score, rank = ending.is_over, ending.is_time_up, ending.score, ending.rank
determinize = hidden.determinize


@kernel
def slots_needed(state: State, game: int) -> int:
    return state.games[game].slots_needed


@kernel
def slots_used(state: State, game: int, player: int) -> int:
    return state.colonies[game, player].slots


@kernel
def unit_id(state: State, game: int, player: int, slot: int) -> int:
    ant = state.ants[game, player, slot]
    return ant.id if ant.status == ALIVE else NO_UNIT


@kernel
def order(state: State, game: int, player: int, slot: int, action: int) -> None:
    if action == NO_ANSWER:
        state.players[game, player].silent = True
    else:
        orders.give_order(state, game, player, slot, action)


@kernel
def gain(state: State, game: int, player: int, slot: int) -> float:
    """An ant earns the points for a hill that it razes, and an equal share of any other change in score."""
    events = state.events[game, player, slot]
    return RAZING_GAIN * events.razed + (state.players[game, player].share if events.acted else 0.0)


@kernel
def bonus(state: State, game: int, player: int, slot: int) -> float:
    """Return an ant's training bonuses for food and kills, less the penalty if it died."""
    settings, events = state.settings[game], state.events[game, player, slot]
    earned = settings.food_bonus * events.food
    if events.kills:
        at_home = _closeness(state, game, player, slot, True, _DEFENCE_STEPS)
        earned += events.kills * (settings.kill_bonus + settings.defence_bonus * at_home)
    return earned - settings.loss_penalty * (state.ants[game, player, slot].status == DEAD)


@kernel
def potential(state: State, game: int, player: int, slot: int) -> float:
    """An ant's potential rises as it nears the closest enemy hill that its player knows."""
    return _RAID_POTENTIAL * _closeness(state, game, player, slot, False, _RAID_STEPS)


@kernel
def player_potential(state: State, game: int, player: int) -> float:
    """A player's potential is that of its best placed ant."""
    best = 0.0
    for slot in range(state.colonies[game, player].slots):
        if state.ants[game, player, slot].status == ALIVE:
            best = max(best, potential(state, game, player, slot))
    return best


@kernel
def _closeness(state: State, game: int, player: int, slot: int, to_own: bool, reach: int) -> float:
    """Return 1 on a known standing hill, own or enemy as `to_own` says, falling to 0 at `reach` steps."""
    ant, size, steps = state.ants[game, player, slot], state.rules[game], reach
    for index in range(state.colonies[game, player].hills):
        hill = state.known_hills[game, player, index]
        if hill.standing and (hill.owner == 0) == to_own:
            steps = min(steps, distance(ant.x, ant.y, hill.x, hill.y, size.cols, size.rows))
    return (reach - steps) / reach


@kernel
def turns(state: State, game: int) -> int:
    return state.games[game].turn
