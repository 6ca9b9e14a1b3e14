"""`ants` as an `envs.core.game.Engine`. A unit is an ant."""

import sys

from envs.ants import export, render, replay, wire
from envs.ants import state as arrays
from envs.ants.config import Config
from envs.ants.rules import ending, opening, turn
from envs.ants.rules.ending import RAZING_GAIN
from envs.ants.state import ALIVE, DEAD, GENERATORS, MIXED, TURN_LIMIT, UNDER_WAY, State
from envs.ants.views import compact, fields, overview, planes
from envs.core import defaults
from envs.core.game import NO_UNIT, Game
from envs.core.grid import distance
from envs.core.kernel import kernel
from envs.core.keyboard import COMPASS
from envs.core.recording import Export
from envs.core.wire import NO_ANSWER

_RAID_POTENTIAL, _RAID_STEPS, _DEFENCE_STEPS = 0.5, 64, 12


def seats(config: Config) -> int:
    return config.players


new_state = arrays.new_state
sight = arrays.sight


@kernel
def reset(state: State, game: int, seed: int) -> None:
    opening.set_up(state, game, seed)
    turn.conclude(state, game)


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


must_act = defaults.must_act


mask = turn.legal_orders


@kernel
def order(state: State, game: int, player: int, slot: int, action: int) -> None:
    if action == NO_ANSWER:
        state.players[game, player].silent = True
    else:
        turn.give_order(state, game, player, slot, action)


play = turn.play_turn


@kernel
def gain(state: State, game: int, player: int, slot: int) -> float:
    deeds = state.deeds[game, player, slot]
    return RAZING_GAIN * deeds.razed + (state.players[game, player].share if deeds.acted else 0.0)


@kernel
def bonus(state: State, game: int, player: int, slot: int) -> float:
    terms, deeds = state.terms[game], state.deeds[game, player, slot]
    earned = terms.food_bonus * deeds.food
    if deeds.kills:
        at_home = _closeness(state, game, player, slot, True, _DEFENCE_STEPS)
        earned += deeds.kills * (terms.kill_bonus + terms.defence_bonus * at_home)
    return earned - terms.loss_penalty * (state.ants[game, player, slot].status == DEAD)


@kernel
def potential(state: State, game: int, player: int, slot: int) -> float:
    return _RAID_POTENTIAL * _closeness(state, game, player, slot, False, _RAID_STEPS)


@kernel
def _closeness(state: State, game: int, player: int, slot: int, to_own: bool, reach: int) -> float:
    """1 on a known standing hill, own or not, and 0 from `reach` steps away."""
    ant, size, steps = state.ants[game, player, slot], state.rules[game], reach
    for index in range(state.colonies[game, player].hills):
        hill = state.known_hills[game, player, index]
        if hill.standing and (hill.owner == 0) == to_own:
            steps = min(steps, distance(ant.x, ant.y, hill.x, hill.y, size.cols, size.rows))
    return (reach - steps) / reach


@kernel
def player_potential(state: State, game: int, player: int) -> float:
    best = 0.0
    for slot in range(state.colonies[game, player].slots):
        if state.ants[game, player, slot].status == ALIVE:
            best = max(best, potential(state, game, player, slot))
    return best


@kernel
def is_over(state: State, game: int) -> bool:
    return state.games[game].reason != UNDER_WAY


@kernel
def is_time_up(state: State, game: int) -> bool:
    return state.games[game].reason == TURN_LIMIT


@kernel
def turns(state: State, game: int) -> int:
    return state.games[game].turn


score = ending.score
rank = ending.rank

GAME = Game(
    config=Config,
    engine=sys.modules[__name__],
    views={"compact": compact, "fields": fields, "planes": planes},
    actions=("north", "south", "east", "west", "stay"),
    scene=render.scene,
    describe=render.describe,
    agents="agents.ants:AGENTS",
    overview=overview.planes,
    units=defaults.units_in("ants"),
    score_unit=RAZING_GAIN,
    map_measure=("water, % of the map", overview.water_shares),
    map_kinds={kind: {"maps": kind, "map": None} for kind in GENERATORS[:MIXED]},
    large={"size": "contest", "players": 10},
    keyboard=COMPASS,
    replays=replay.FORMAT,
    export=Export(replay.FORMAT.suffix, export.write),
    wire=wire.WIRE,
)
