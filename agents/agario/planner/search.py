"""The planner's turn: bring the memory up to date, then try as many plans as the budget allows."""

import math
from typing import NamedTuple

import numpy as np

from agents.agario.planner import fields, forecast
from agents.agario.planner.enemies import MAX_TRACKS, TRACK, update_tracks
from agents.agario.planner.fields import FIELD_CELLS, KNOWN_FOOD, MAX_KNOWN_FOOD
from agents.agario.planner.forecast import FIRST_GUESS, NEVER, PATH_STEP, PLAN, PLAYED, TICK_COST
from agents.agario.planner.parameters import MAX_DEPTH
from envs.agario.copies import copy_game
from envs.agario.features.food_estimate import reset_estimate, update_estimate
from envs.agario.orders import abilities, centre, nearest_action, share_inside, write_control
from envs.agario.rules.bodies import outweighs, top_speed
from envs.agario.state import MOVE, SPLIT, Sight, State
from envs.core.kernel import Array, Compiled, Record, kernel, rare_kernel, record
from envs.core.kernel.indices import signed
from envs.core.rng import below
from envs.core.stored import stored_as

BORDER_TARGETS, RING_TARGETS = 24, 8
MAX_PLANS = 1 + 3 * (BORDER_TARGETS + RING_TARGETS + MAX_TRACKS)

_ANGLES = np.arange(BORDER_TARGETS) * math.tau / BORDER_TARGETS
_COS, _SIN = np.round(np.cos(_ANGLES), 12), np.round(np.sin(_ANGLES), 12)
_MIN_DEPTH = 2 * PATH_STEP
_MOST_SAVED, _MOST_SPENT = 100, 4  # turns' budgets that may be saved up, and spent in one turn

# Each row is a level of effort, and the search takes the first that it can afford. The columns are the share
# of the full depth; how many of the best targets are tried with a split now, and how many with a later one;
# the step between border targets; whether the ring is tried; and the most guesses.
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

COUNTERS = record(
    tick=np.int64,  # of the last decision
    tracks=np.int64,  # the entries of `Memory.tracks` in use
    food=np.int64,  # the entries of `Memory.food` in use
    savings=np.int64,  # the unspent budget at the start of the turn
    work=np.int64,  # the budget spent in the turn
    has_plan=np.bool_,  # whether a plan was carried into the turn
)
OUTCOME = record(**dict.fromkeys(("plans", "best", "depth", "guesses", "pursuits", "shed", "work"), np.int64))
"""How one search went. `best` is an index into its plans, and `shed` is its row of `EFFORTS`."""
CARRIED, CHOSEN = range(2)


@stored_as("minds plans tracks crumbs pastures")
class Memory(NamedTuple):
    """What the planner remembers between turns. Every array's first axes are the game and the player."""

    counters: Array
    plans: Array
    """The plan that was `CARRIED` into the turn, and the one `CHOSEN` in it."""
    tracks: Array
    food: Array
    food_estimates: Array


class Scratch(NamedTuple):
    """Working space for one decision. It keeps the last decision's results, which `explain` reads."""

    outcome: Array
    plans: Array
    paths: Array
    """Each plan's path under the last guess that was tried."""
    ranking: Array
    field: Array
    line: Array
    tracks: Array


def new_memory(games: int, players: int) -> Memory:
    return Memory(
        np.zeros((games, players), COUNTERS),
        np.zeros((games, players, 2), PLAN),
        np.zeros((games, players, MAX_TRACKS), TRACK),
        np.zeros((games, players, MAX_KNOWN_FOOD), KNOWN_FOOD),
        np.zeros((games, players, FIELD_CELLS, FIELD_CELLS), np.int32),
    )


def new_scratch() -> Scratch:
    return Scratch(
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
    scratch: Scratch,
    is_new_turn: bool,
    controls: Array,
    actions: Array,
) -> None:
    """Decide for each row. Without `is_new_turn`, repeat the search and leave the memory as it is.

    `games` holds the simulated games. `controls`, of shape (rows, 5), receives the continuous actions, and
    `actions`, of shape (rows,), the nearest numbered ones.
    """
    for index, row in enumerate(rows):
        game, player = signed(row.game), signed(row.player)
        if is_new_turn:
            _update_memory(sight, row, parameters[game], memory, scratch)
        _search(sight, row, parameters[game], memory, games, scratch)
        plan = scratch.plans[scratch.outcome[0].best]
        if is_new_turn:
            memory.plans[game, player, CHOSEN] = plan
            memory.counters[game, player].work = scratch.outcome[0].work
        command = SPLIT if plan.split_in == 0 else MOVE
        write_control(sight, game, player, plan.x, plan.y, command, controls[index])
        actions[index] = nearest_action(sight, game, player, plan.x, plan.y, command)


@kernel
def _update_memory(sight: Sight, row: Record, bot: Record, memory: Memory, scratch: Scratch) -> None:
    game, player, is_first = signed(row.game), signed(row.player), row.first
    counters, tick = memory.counters[game, player], sight.counts[game, player].tick
    if is_first:
        counters.tracks = counters.food = counters.savings = counters.work = 0
        counters.tick = tick - sight.rules[game].turn_ticks
        reset_estimate(memory.food_estimates[game, player])
    elapsed, counters.tick = max(tick - counters.tick, 1), tick
    allowance = bot.budget * elapsed
    counters.savings = min(counters.savings - counters.work + allowance, _MOST_SAVED * allowance)

    memory.plans[game, player, CARRIED] = memory.plans[game, player, CHOSEN]
    carried, counters.has_plan = memory.plans[game, player, CARRIED], bot.carry_plan and not is_first
    carried.split_in = max(carried.split_in - elapsed, 0) if carried.split_in > 0 else NEVER

    x, y, _ = centre(sight, game, player)
    tracks, food = memory.tracks[game, player], memory.food[game, player]
    counters.tracks = update_tracks(
        sight, game, player, bot, tracks, counters.tracks, elapsed, scratch.tracks
    )
    counters.food = fields.remember_food(sight, game, player, bot, food, counters.food, x, y)
    update_estimate(sight, game, player, memory.food_estimates[game, player])


@kernel
def _search(sight: Sight, row: Record, bot: Record, memory: Memory, games: State, scratch: Scratch) -> None:
    game, player = signed(row.game), signed(row.player)
    rules, counts, counters = sight.rules[game], sight.counts[game, player], memory.counters[game, player]
    tracks, food, outcome = memory.tracks[game, player], memory.food[game, player], scratch.outcome[0]
    x, y, mass = centre(sight, game, player)
    typical = mass / counts.own
    full_depth = min(bot.reach / top_speed(rules, typical) + 0.25 * typical / rules.inertia_factor, MAX_DEPTH)

    forecast.start_guess(sight, game, player, games, FIRST_GUESS, tracks, counters.tracks)
    forecast.add_objects(sight, game, player, games, FIRST_GUESS, food, counters.food, 2 * bot.reach)
    guesses = forecast.add_guesses(games, player, bot, tracks, counters.tracks, int(full_depth))
    copy_game(games, PLAYED, games, FIRST_GUESS)
    fields.spread_estimate(memory.food_estimates[game, player], counts.tick, scratch.field, scratch.line)

    can_split = abilities(sight, game, player)[0]
    splits_now = can_split and bot.split_now
    splits_later = can_split and bot.split_later and _has_prey(sight, game, player, tracks, counters.tracks)
    enemy_targets = counters.tracks if bot.enemy_targets else 0
    most_turns = _MOST_SPENT if counters.tracks else 1
    affordable = min(counters.savings, most_turns * bot.budget * rules.turn_ticks)
    outcome.plans = outcome.best = outcome.work = 0
    outcome.pursuits = int(bot.pursuit and counters.tracks > 0)
    for shed in range(len(EFFORTS)):
        effort, outcome.shed = EFFORTS[shed], shed
        outcome.depth = max(int(full_depth * effort[DEPTH_SHARE]) // PATH_STEP * PATH_STEP, _MIN_DEPTH)
        outcome.guesses = min(guesses, int(effort[MOST_GUESSES]))
        targets = BORDER_TARGETS / effort[BORDER_STEP] + RING_TARGETS * effort[HAS_RING] + enemy_targets
        splits = min(effort[SPLITS_NOW], targets) * splits_now
        splits += min(effort[SPLITS_LATER], targets) * splits_later
        # A split may double the fragments, and most plans are dropped after their first guess.
        tick_cost = counts.own + counters.tracks + TICK_COST
        ticks = outcome.depth * (0.75 + 0.25 * (outcome.guesses + outcome.pursuits))
        if ticks * ((targets + splits + 1) * tick_cost + splits * counts.own) <= affordable:
            break
    effort = EFFORTS[outcome.shed]

    if counters.has_plan:
        carried = memory.plans[game, player, CARRIED]
        _try(games, player, bot, scratch, carried.x, carried.y, carried.split_in if can_split else NEVER)
    first = outcome.plans
    for angle in range(0, BORDER_TARGETS if bot.border_targets else 0, int(effort[BORDER_STEP])):
        _try_offset(games, player, bot, scratch, x, y, angle, 2 * rules.span)
    for index in range(enemy_targets):
        _try(games, player, bot, scratch, tracks[index].x, tracks[index].y, NEVER)
    if bot.ring_targets and (effort[HAS_RING] or not bot.border_targets):
        spread = _spread(sight, game, player, x, y)
        for angle in range(0, BORDER_TARGETS, BORDER_TARGETS // RING_TARGETS):
            _try_offset(games, player, bot, scratch, x, y, angle, spread)
    if not outcome.plans:
        _try(games, player, bot, scratch, x, y, NEVER)

    ranked = _sort_plans(scratch, first)
    later = (1 + below(row.dice, max(outcome.depth // (2 * rules.turn_ticks), 1))) * rules.turn_ticks
    for rank in range(ranked):
        plan = scratch.plans[scratch.ranking[rank]]
        if splits_now and rank < effort[SPLITS_NOW]:
            _try(games, player, bot, scratch, plan.x, plan.y, 0)
        if splits_later and rank < effort[SPLITS_LATER] and later < outcome.depth:
            _try(games, player, bot, scratch, plan.x, plan.y, later)


@kernel
def _has_prey(sight: Sight, game: int, player: int, tracks: Array, count: int) -> bool:
    """Whether half of some fragment could eat an enemy."""
    has_prey = False
    for at in range(sight.counts[game, player].own):
        for index in range(count):
            has_prey |= outweighs(sight.own[game, player, at].mass / 2, tracks[index].mass)
    return has_prey


@kernel
def _spread(sight: Sight, game: int, player: int, x: float, y: float) -> float:
    """The mean distance of the fragments from their centre, each at least its radius."""
    count, total = sight.counts[game, player].own, 0.0
    for own in sight.own[game, player, :count]:
        total += max(math.sqrt((own.x - x) ** 2 + (own.y - y) ** 2), own.radius)
    return total / count


@kernel
def _sort_plans(scratch: Scratch, first: int) -> int:
    """Sort the plans from index `first` on into `ranking`, best first, and return their number."""
    count = scratch.outcome[0].plans - first
    for index in range(count):
        rank, worth = index, scratch.plans[first + index].worth
        while rank > 0 and scratch.plans[scratch.ranking[rank - 1]].worth < worth:
            scratch.ranking[rank] = scratch.ranking[rank - 1]
            rank -= 1
        scratch.ranking[rank] = first + index
    return count


@kernel
def _try_offset(
    games: State, player: int, bot: Record, scratch: Scratch, x: float, y: float, angle: int, way: float
) -> None:
    dx, dy = _COS[angle] * way, _SIN[angle] * way
    share = share_inside(games.rules[PLAYED], x, y, dx, dy)
    _try(games, player, bot, scratch, x + dx * share, y + dy * share, NEVER)


@rare_kernel
def _try(games: State, player: int, bot: Record, scratch: Scratch, x: float, y: float, split_in: int) -> None:
    """Value a plan by its worst guess. Once it falls behind the best plan, the other guesses are skipped."""
    outcome = scratch.outcome[0]
    plan, path, field = scratch.plans[outcome.plans], scratch.paths[outcome.plans], scratch.field
    best = scratch.plans[outcome.best].worth if outcome.plans else -math.inf
    plan.x, plan.y, plan.split_in, plan.worth = x, y, split_in, math.inf
    # Pursuit starts from the first guess too. It is most often the worst, so it comes first.
    for index in range(-outcome.pursuits, outcome.guesses):
        guess, reacts = FIRST_GUESS + max(index, 0), index < 0
        worth, work = forecast.simulate(games, guess, reacts, player, bot, plan, outcome.depth, field, path)
        plan.worth, outcome.work = min(plan.worth, worth), outcome.work + work
        if plan.worth <= best:
            break
    if plan.worth > best:
        outcome.best = outcome.plans
    outcome.plans += 1
