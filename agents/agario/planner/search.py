"""The planner's turn: bring the memory up to date, then try as many plans as the budget allows."""

import math
from typing import NamedTuple

import numpy as np

from agents.agario.planner import forecast
from agents.agario.planner.enemies import MAX_TRACKS, TRACK, follow
from agents.agario.planner.fields import CRUMB, FIELD_CELLS, MAX_CRUMBS, remember_food, spread_pasture
from agents.agario.planner.forecast import FIRST_GUESS, NEVER, PATH_STEP, PLAN, PLAYED, TICK_COST
from agents.agario.planner.parameters import MAX_DEPTH
from envs.agario.features.food_estimate import graze, sow
from envs.agario.orders import abilities, centre, nearest_action, share_inside, write_control
from envs.agario.rules.bodies import outweighs, top_speed
from envs.agario.state import MOVE, SPLIT, Sight, State
from envs.core.kernel import Array, Compiled, Record, kernel, rare_kernel, record
from envs.core.rng import below
from envs.core.stored import stored_as

BORDER_TARGETS, RING_TARGETS = 24, 8
MAX_PLANS = 1 + 3 * (BORDER_TARGETS + RING_TARGETS + MAX_TRACKS)

_COS, _SIN = (
    np.round(turn(np.arange(BORDER_TARGETS) * math.tau / BORDER_TARGETS), 12) for turn in (np.cos, np.sin)
)
_MIN_DEPTH = 2 * PATH_STEP
_SAVINGS, _SPREE = 100, 4  # turns' budgets that may be saved up, and spent in one turn

# As work is shed, the share of the full depth; how many of the best targets are tried with a split now, and
# later; the step between border targets; whether the ring is tried; and the most guesses.
EFFORTS = np.array(
    [
        (1.0, 99, 99, 1, 1, 4),
        (1.0, 12, 8, 1, 1, 4),
        (1.0, 6, 3, 1, 1, 4),
        (0.8, 4, 2, 1, 1, 4),
        (0.65, 4, 2, 1, 0, 4),
        (0.65, 3, 1, 2, 0, 4),
        (0.5, 3, 1, 2, 0, 2),
        (0.5, 2, 0, 3, 0, 1),
        (0.25, 1, 0, 4, 0, 1),
    ]
)
DEPTH_SHARE, SPLITS_NOW, SPLITS_LATER, BORDER_STEP, HAS_RING, MOST_GUESSES = range(6)

MIND = record(
    tick=np.int64,
    tracks=np.int64,
    crumbs=np.int64,
    savings=np.int64,  # at the start of the turn
    work=np.int64,  # in the turn
    has_plan=np.bool_,  # at the start of the turn
)
OUTCOME = record(
    plans=np.int64,
    best=np.int64,
    depth=np.int64,
    guesses=np.int64,
    pursuits=np.int64,
    shed=np.int64,
    work=np.int64,
)
CARRIED, CHOSEN = range(2)


@stored_as("minds plans tracks crumbs pastures")
class Memory(NamedTuple):
    """By game and player."""

    minds: Array
    plans: Array
    """`CARRIED` and `CHOSEN`."""
    tracks: Array
    crumbs: Array
    pastures: Array


class Desk(NamedTuple):
    """Room for one decision, which holds the last one's workings."""

    outcome: Array
    plans: Array
    paths: Array
    """By plan, under the last guess that was tried."""
    ranking: Array
    field: Array
    line: Array
    tracks: Array


def new_memory(games: int, players: int) -> Memory:
    shapes = ((), MIND), ((2,), PLAN), ((MAX_TRACKS,), TRACK), ((MAX_CRUMBS,), CRUMB)
    arrays = (
        np.zeros((games, players, *shape), kind) for shape, kind in (*shapes, ((FIELD_CELLS,) * 2, np.int32))
    )
    return Memory(*arrays)


def new_desk() -> Desk:
    return Desk(
        np.zeros(1, OUTCOME),
        np.zeros(MAX_PLANS, PLAN),
        np.zeros((MAX_PLANS, MAX_DEPTH // PATH_STEP, 2)),
        np.zeros(MAX_PLANS, np.int64),
        np.zeros((FIELD_CELLS, FIELD_CELLS)),
        np.zeros(FIELD_CELLS),
        np.zeros(MAX_TRACKS, TRACK),
    )


@Compiled
def decide(
    sight: Sight,
    rows: Array,
    parameters: Array,
    memory: Memory,
    games: State,
    desk: Desk,
    is_new_turn: bool,
    controls: Array,
    actions: Array,
) -> None:
    """Write each row's control and nearest action. In an old turn, only do the search again."""
    for index in range(len(rows)):
        row = rows[index]
        game, player = int(np.int64(row.game)), int(np.int64(row.player))
        if is_new_turn:
            _take_note(sight, game, player, parameters[game], memory, desk, row.first)
        _search(sight, game, player, parameters[game], memory, games, desk, row)
        plan = desk.plans[desk.outcome[0].best]
        if is_new_turn:
            memory.plans[game, player, CHOSEN], memory.minds[game, player].work = plan, desk.outcome[0].work
        command = SPLIT if plan.split_in == 0 else MOVE
        write_control(sight, game, player, plan.x, plan.y, command, controls[index])
        actions[index] = nearest_action(sight, game, player, plan.x, plan.y, command)


@kernel
def _take_note(
    sight: Sight, game: int, player: int, bot: Record, memory: Memory, desk: Desk, is_first: bool
) -> None:
    mind, tick = memory.minds[game, player], sight.counts[game, player].tick
    if is_first:
        mind.tracks = mind.crumbs = mind.savings = mind.work = 0
        mind.tick = tick - sight.rules[game].turn_ticks
        sow(memory.pastures[game, player])
    elapsed, mind.tick = max(tick - mind.tick, 1), tick
    allowance = bot.budget * elapsed
    mind.savings = min(mind.savings - mind.work + allowance, _SAVINGS * allowance)

    memory.plans[game, player, CARRIED] = memory.plans[game, player, CHOSEN]
    carried, mind.has_plan = memory.plans[game, player, CARRIED], bot.carry_plan and not is_first
    carried.split_in = max(carried.split_in - elapsed, 0) if carried.split_in > 0 else NEVER

    x, y, _ = centre(sight, game, player)
    mind.tracks = follow(
        sight, game, player, bot, memory.tracks[game, player], mind.tracks, elapsed, desk.tracks
    )
    mind.crumbs = remember_food(sight, game, player, bot, memory.crumbs[game, player], mind.crumbs, x, y)
    graze(sight, game, player, memory.pastures[game, player])


@kernel
def _search(
    sight: Sight, game: int, player: int, bot: Record, memory: Memory, games: State, desk: Desk, row: Record
) -> None:
    rules, counts, mind = sight.rules[game], sight.counts[game, player], memory.minds[game, player]
    tracks, outcome, (x, y, mass) = memory.tracks[game, player], desk.outcome[0], centre(sight, game, player)
    typical = mass / counts.own
    full_depth = min(bot.reach / top_speed(rules, typical) + 0.25 * typical / rules.inertia_factor, MAX_DEPTH)

    forecast.stage(sight, game, player, games, FIRST_GUESS, tracks, mind.tracks)
    forecast.furnish(
        sight, game, player, games, FIRST_GUESS, memory.crumbs[game, player], mind.crumbs, 2 * bot.reach
    )
    guesses = forecast.add_guesses(games, player, bot, tracks, mind.tracks, int(full_depth))
    forecast.copy_game(games, PLAYED, FIRST_GUESS, True)
    spread_pasture(memory.pastures[game, player], counts.tick, desk.field, desk.line)

    can_split = abilities(sight, game, player)[0]
    splits_now = can_split and bot.split_now
    splits_later = can_split and bot.split_later and _has_prey(sight, game, player, tracks, mind.tracks)
    enemy_targets = mind.tracks if bot.enemy_targets else 0
    affordable = min(mind.savings, (_SPREE if mind.tracks else 1) * bot.budget * rules.turn_ticks)
    outcome.plans = outcome.best = outcome.work = 0
    outcome.pursuits = int(bot.pursuit and mind.tracks > 0)
    for shed in range(len(EFFORTS)):
        effort, outcome.shed = EFFORTS[shed], shed
        outcome.depth = max(int(full_depth * effort[DEPTH_SHARE]) // PATH_STEP * PATH_STEP, _MIN_DEPTH)
        outcome.guesses = min(guesses, int(effort[MOST_GUESSES]))
        targets = BORDER_TARGETS / effort[BORDER_STEP] + RING_TARGETS * effort[HAS_RING] + enemy_targets
        splits = (
            min(effort[SPLITS_NOW], targets) * splits_now + min(effort[SPLITS_LATER], targets) * splits_later
        )
        # A split may double the fragments, and most plans are dropped after their first guess.
        tick_cost = counts.own + mind.tracks + TICK_COST
        ticks = outcome.depth * (0.75 + 0.25 * (outcome.guesses + outcome.pursuits))
        if ticks * ((targets + splits + 1) * tick_cost + splits * counts.own) <= affordable:
            break
    effort = EFFORTS[outcome.shed]

    if mind.has_plan:
        carried = memory.plans[game, player, CARRIED]
        _try(games, player, bot, desk, carried.x, carried.y, carried.split_in if can_split else NEVER)
    first = outcome.plans
    for turn in range(0, BORDER_TARGETS if bot.border_targets else 0, int(effort[BORDER_STEP])):
        _try_offset(games, player, bot, desk, x, y, turn, 2 * rules.span)
    for index in range(enemy_targets):
        _try(games, player, bot, desk, tracks[index].x, tracks[index].y, NEVER)
    if bot.ring_targets and (effort[HAS_RING] or not bot.border_targets):
        spread = _spread(sight, game, player, x, y)
        for turn in range(0, BORDER_TARGETS, BORDER_TARGETS // RING_TARGETS):
            _try_offset(games, player, bot, desk, x, y, turn, spread)
    if not outcome.plans:
        _try(games, player, bot, desk, x, y, NEVER)

    ranked = _rank(desk, first)
    later = (1 + below(row.dice, max(outcome.depth // (2 * rules.turn_ticks), 1))) * rules.turn_ticks
    for rank in range(ranked):
        plan = desk.plans[desk.ranking[rank]]
        if splits_now and rank < effort[SPLITS_NOW]:
            _try(games, player, bot, desk, plan.x, plan.y, 0)
        if splits_later and rank < effort[SPLITS_LATER] and later < outcome.depth:
            _try(games, player, bot, desk, plan.x, plan.y, later)


@kernel
def _has_prey(sight: Sight, game: int, player: int, tracks: Array, count: int) -> bool:
    """Whether half of some fragment could eat an enemy."""
    has_prey = False
    for place in range(sight.counts[game, player].own):
        for index in range(count):
            has_prey |= outweighs(sight.own[game, player, place].mass / 2, tracks[index].mass)
    return has_prey


@kernel
def _spread(sight: Sight, game: int, player: int, x: float, y: float) -> float:
    """The mean distance of the fragments from their centre, each at least its radius."""
    count, total = sight.counts[game, player].own, 0.0
    for index in range(count):
        own = sight.own[game, player, index]
        total += max(math.sqrt((own.x - x) ** 2 + (own.y - y) ** 2), own.radius)
    return total / count


@kernel
def _rank(desk: Desk, first: int) -> int:
    """Rank the plans from `first` on, best first. Returns how many."""
    count = desk.outcome[0].plans - first
    for index in range(count):
        rank = index
        while rank > 0 and desk.plans[desk.ranking[rank - 1]].worth < desk.plans[first + index].worth:
            desk.ranking[rank] = desk.ranking[rank - 1]
            rank -= 1
        desk.ranking[rank] = first + index
    return count


@kernel
def _try_offset(
    games: State, player: int, bot: Record, desk: Desk, x: float, y: float, turn: int, way: float
) -> None:
    dx, dy = _COS[turn] * way, _SIN[turn] * way
    share = share_inside(games.rules[PLAYED], x, y, dx, dy)
    _try(games, player, bot, desk, x + dx * share, y + dy * share, NEVER)


@rare_kernel
def _try(games: State, player: int, bot: Record, desk: Desk, x: float, y: float, split_in: int) -> None:
    """A plan is worth its worst guess, so one that falls behind the best needs no more of them."""
    outcome = desk.outcome[0]
    plan, path = desk.plans[outcome.plans], desk.paths[outcome.plans]
    best = desk.plans[outcome.best].worth if outcome.plans else -math.inf
    plan.x, plan.y, plan.split_in, plan.worth = x, y, split_in, math.inf
    # Pursuit starts from the first guess too. It is most often the worst, so it comes first.
    for index in range(-outcome.pursuits, outcome.guesses):
        guess, reacts = FIRST_GUESS + max(index, 0), index < 0
        worth, work = forecast.play_out(
            games, guess, reacts, player, bot, plan, outcome.depth, desk.field, path
        )
        plan.worth, outcome.work = min(plan.worth, worth), outcome.work + work
        if plan.worth <= best:
            break
    if plan.worth > best:
        outcome.best = outcome.plans
    outcome.plans += 1
