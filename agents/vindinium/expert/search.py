"""The expert's turn: list plans, play each in rollouts, and drop the worse half until one move is left.

A plan is a first move and a goal. In a rollout the expert pursues the goal, and then plays by the quick rules
like everyone else. All plans meet the same enemy styles and dice, so few rollouts tell them apart.
"""

import math
from typing import NamedTuple

import numpy as np

from agents.vindinium.expert import policy
from agents.vindinium.expert.parameters import MAX_GOALS, MAX_ROUNDS
from agents.vindinium.expert.policy import NO_RULE, STYLE, Board
from agents.vindinium.expert.routes import NOWHERE, REACH, TAVERNS, Routes, approach, routes_of
from envs.core.kernel import Array, Compiled, Record, kernel, rare_kernel, record
from envs.core.kernel.indices import as_index, signed, unsigned
from envs.core.rng import Key, derive, fraction
from envs.core.simulator.kernels import game_copier
from envs.vindinium import engine
from envs.vindinium.boards import HEROES, OWNED, TAVERN
from envs.vindinium.features.walks import new_walks, walk_in
from envs.vindinium.rules.turn import MINE_DAMAGE, can_act, play_move
from envs.vindinium.state import STAY, State, after, mover

STEP, TAKE_MINE, DRINK, HUNT = range(4)
"""The kinds of plan. A `STEP` has no goal beyond its first move."""
PLAN = record(
    kind=np.int64,
    goal=np.int64,  # the cell of the mine or the tavern, or the hero to hunt
    action=np.int64,  # the first move
    rollouts=np.int64,  # how many it has had
    total=np.float64,  # the sum of their worth
    behind=np.float64,  # once it is dropped: how far its mean worth lay behind the best plan's
)
MAX_PLANS = STAY + 1 + STAY * (MAX_GOALS + TAVERNS + HEROES - 1)

OWN, CALM, BOLD = range(3)

_PLAYED = 0
_copy_game = game_copier(engine)


class Scratch(NamedTuple):
    """Working space for one decision. It keeps the last decision's plans, which `explain` reads."""

    plans: Array
    """The plans that are left come first, and the best of them is the first of all."""
    styles: Array
    weights: Array
    """What each hero's gain is worth to the expert."""
    path: Array
    """The expert's cell in each round of the last rollout."""
    walk: Array


def new_scratch(cells: int) -> Scratch:
    plans, styles = np.zeros(MAX_PLANS + 1, PLAN), np.zeros(3, STYLE)
    return Scratch(plans, styles, np.zeros(HEROES), np.zeros(MAX_ROUNDS, np.int64), new_walks(cells))


@Compiled
def decide(
    sight: State,
    rows: Array,
    parameters: Array,
    all_routes: Routes,
    games: State,
    scratch: Scratch,
    traces: bool,
    actions: Array,
) -> int:
    """Write each row's action, and return the last row's number of plans.

    `games` is a simulator's state. With `traces`, the chosen plan is played again to fill `scratch.path`.
    """
    count = 0
    for index in range(len(rows)):
        game, player, dice = as_index(rows[index].game), as_index(rows[index].player), rows[index].dice
        bot, routes = parameters[game], routes_of(all_routes, sight, game, walk_in(scratch.walk))
        _set_styles(bot, scratch.styles)
        _weigh_heroes(bot, sight.games[game], sight.heroes[game], player, scratch.weights)
        count = _list_plans(bot, sight, game, player, routes, scratch.plans)
        plans, left, budget = scratch.plans, count, signed(bot.rollouts)
        while _moves_differ(plans, left):
            each = max(budget // (left * math.ceil(math.log2(left))), 1)
            for at in range(left):
                for _ in range(each):
                    key = derive(dice, plans[at].rollouts)
                    plans[at].total += _roll_out(
                        bot, sight, game, player, routes, games, scratch, plans[at], key
                    )
                    plans[at].rollouts += 1
            budget, left = budget - each * left, _keep_better_half(plans, left)
        if traces:
            _roll_out(bot, sight, game, player, routes, games, scratch, plans[0], derive(dice, 0))
        actions[index] = plans[0].action
    return count


@kernel
def _set_styles(bot: Record, styles: Array) -> None:
    own, calm, bold = styles[OWN], styles[CALM], styles[BOLD]
    own.danger_steps, own.kill_moves, own.tavern_steps = bot.danger_steps, bot.kill_moves, bot.tavern_steps
    own.reserve, own.reserve_per_mine, own.steal_steps = bot.reserve, bot.reserve_per_mine, bot.steal_steps
    own.top_up_life, own.top_up_steps = bot.top_up_life, bot.top_up_steps
    for index in (CALM, BOLD):
        style = styles[index]
        style.danger_steps, style.tavern_steps, style.top_up_life, style.top_up_steps = 3, 0, 70, 1
        style.reserve, style.reserve_per_mine, style.steal_steps = bot.enemy_reserve, 0.0, 0
    calm.kill_moves, bold.kill_moves, bold.steal_steps = (
        bot.calm_kill_moves,
        bot.bold_kill_moves,
        bot.bold_steal_steps,
    )


@kernel
def _weigh_heroes(bot: Record, status: Record, heroes: Array, player: int, weights: Array) -> None:
    """An enemy counts the more, the more gold it is heading for."""
    rounds, total = min((status.limit - status.turn) / HEROES, bot.forecast_rounds), 0.0
    scale = bot.rival_spread * max(status.mines, 1) * (1 + (status.limit - status.turn) / HEROES) ** 0.5
    for index in range(HEROES):
        weights[index] = (heroes[index].gold + heroes[index].mines * rounds) / scale
    weights[player] = -math.inf
    best = max(weights[0], weights[1], weights[2], weights[3])
    for index in range(HEROES):
        weights[index] = math.exp(weights[index] - best)
        total += weights[index]
    for index in range(HEROES):
        weights[index] *= -bot.rivalry / total
    weights[player] = 1.0


@kernel
def _list_plans(bot: Record, sight: State, game: int, player: int, routes: Routes, plans: Array) -> int:
    hero, tiles, legal = sight.heroes[game, player], sight.tiles[game], 0
    for direction in range(STAY):
        legal |= can_act(sight, game, player, direction) << direction
    sites, count, goals = routes.sites[hero.cell], 0, 0
    for at in range(TAVERNS, len(sites)):
        if sites[at].cell == NOWHERE or goals == bot.mine_goals:
            break
        if tiles[sites[at].cell] != OWNED + player and hero.life - signed(sites[at].steps) >= MINE_DAMAGE:
            count, goals = _add(plans, count, TAKE_MINE, sites[at].cell, sites[at].ways & legal), goals + 1
    for at in range(bot.tavern_goals):
        count = _add(plans, count, DRINK, sites[at].cell, sites[at].ways & legal)
    for offset in range(1, HEROES):
        enemy = sight.heroes[game, after(player, offset)]
        steps, ways = approach(routes, hero.cell, enemy.cell)
        if steps <= REACH and enemy.mines:
            count = _add(plans, count, HUNT, after(player, offset), ways & legal if steps > 1 else 1 << STAY)
    return _add(plans, count, STEP, NOWHERE, legal | 1 << STAY)


@kernel
def _add(plans: Array, count: int, kind: int, goal: int, actions: int) -> int:
    """Add a plan for each action whose bit is set."""
    for action in range(STAY + 1):
        if signed(actions) >> action & 1:
            plan = plans[count]
            plan.kind, plan.goal, plan.action, plan.rollouts = kind, goal, action, 0
            plan.total = plan.behind = 0.0
            count += 1
    return count


@kernel
def _moves_differ(plans: Array, count: int) -> bool:
    differ = False
    for at in range(1, count):
        differ |= plans[at].action != plans[0].action
    return differ


@kernel
def _keep_better_half(plans: Array, count: int) -> int:
    """Sort the first `count` plans, with the last entry as spare room, and return how many stay."""
    for index in range(1, count):
        plans[MAX_PLANS], at = plans[index], index
        while at and plans[at - 1].total < plans[MAX_PLANS].total:
            plans[at] = plans[at - 1]
            at -= 1
        plans[at] = plans[MAX_PLANS]
    for at in range(count):
        plans[at].behind = (plans[0].total - plans[at].total) / plans[at].rollouts
    return (count + 1) // 2


@rare_kernel
def _roll_out(
    bot: Record,
    sight: State,
    game: int,
    player: int,
    routes: Routes,
    games: State,
    scratch: Scratch,
    plan: Record,
    key: Key,
) -> float:
    """Play a plan, and return the discounted sum of the changes in the position's worth."""
    _copy_game(games, _PLAYED, sight, game)
    status, board = games.games[_PLAYED], Board(games.heroes[_PLAYED], games.tiles[_PLAYED], routes)
    bold = 0
    for index in range(HEROES):
        bold |= (fraction(derive(key, MAX_ROUNDS + index)) < bot.bold_share) << index
    worth = _worth(bot, status, board.heroes, scratch.weights)
    total, weight, has_goal, noise = 0.0, 1.0, plan.kind != STEP, int(256 * bot.enemy_noise)
    for played in range(bot.rounds):
        dice = derive(key, played)
        scratch.path[played] = board.heroes[player].cell
        for _ in range(HEROES):
            if status.finished:
                break
            index = mover(games, _PLAYED)
            bits = signed(dice >> unsigned(16 * index) & unsigned(0xFFFF))
            style = scratch.styles[OWN if index == player else CALM + (bold >> index & 1)]
            ways, avoided, is_flight = policy.fight_ways(board, index, style)
            if index == player and has_goal:
                pursued, has_goal = _pursue(bot, board, player, plan, played)
                if pursued != NO_RULE and (not is_flight or played < bot.commitment):
                    ways = pursued & ~avoided or pursued
            if ways == NO_RULE:
                ways = policy.gather(board, index, style)
                ways = ways & ~avoided or ways
            action = policy.choose(ways, bits)
            if index == player:
                action = action if played else plan.action
            elif board.heroes[index].crashed:
                action = STAY
            elif bits >> 8 < noise:
                action = (bits >> 4 & 15) % (STAY + 1)
            play_move(games, _PLAYED, action)
        before, worth = worth, _worth(bot, status, board.heroes, scratch.weights)
        total, weight = total + weight * (worth - before), weight * bot.discount
    return total


@kernel
def _pursue(bot: Record, board: Board, player: int, plan: Record, played: int) -> tuple[int, bool]:
    """Return the ways to a plan's goal, or `NO_RULE`, and whether the goal still holds after this move."""
    hero = board.heroes[player]
    if plan.kind == HUNT:
        enemy = board.heroes[plan.goal]
        steps, ways = approach(board.routes, hero.cell, enemy.cell)
        if steps > REACH or not enemy.mines or played >= bot.hunt_rounds:
            return NO_RULE, False
        return ways if steps > 1 else 0, True
    sites, tile = board.routes.sites[hero.cell], board.tiles[plan.goal]
    for at in range(0 if tile == TAVERN else TAVERNS, TAVERNS if tile == TAVERN else len(sites)):
        if sites[at].cell == NOWHERE:
            break
        if sites[at].cell == plan.goal:
            if tile != TAVERN and (
                tile == OWNED + player or hero.life - signed(sites[at].steps) < MINE_DAMAGE
            ):
                break
            return signed(sites[at].ways), sites[at].steps > 1
    return NO_RULE, False


@kernel
def _worth(bot: Record, status: Record, heroes: Array, weights: Array) -> float:
    rounds, worth = min((status.limit - status.turn) / HEROES, bot.mine_rounds), 0.0
    for index in range(HEROES):
        hero = heroes[index]
        worth += weights[index] * (hero.gold + rounds * (hero.mines + bot.life_worth * hero.life))
    return worth
