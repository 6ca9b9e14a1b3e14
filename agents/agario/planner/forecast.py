"""Builds simulated games from what the planner knows, and values a plan by playing it in them.

They are the games of one `Simulator`. Each game from `FIRST_GUESS` on holds one guess at what the enemies
will do, and is copied into the game `PLAYED` to be simulated.
"""

import math

import numpy as np

from agents.agario.planner.enemies import inferred_target
from agents.agario.planner.fields import corner_cost, potential_at, proximity_worth
from envs.agario.copies import copy_game
from envs.agario.hidden import add_fragment, begin_from_sight
from envs.agario.rules import turn
from envs.agario.rules.bodies import (
    append_virus,
    outweighs,
    set_velocity,
    squared_distance,
)
from envs.agario.rules.eating import FRAGMENT_POINTS, LAST_FRAGMENT_POINTS
from envs.agario.rules.food import append_food
from envs.agario.state import MOVE, SPLIT, Sight, State
from envs.core.kernel import Array, Record, kernel, rare_kernel, record

PLAYED, FIRST_GUESS = 0, 1
MAX_GUESSES = 4
MAX_OTHERS = 24
"""The most viruses, and the most ejections, in a forecast."""

NEVER = -1
PLAN = record(x=np.float64, y=np.float64, split_in=np.int64, worth=np.float64)
"""A target, the ticks before a split or `NEVER`, and the worth that the forecasts found."""

TICK_COST = 3
"""The work that a simulated tick counts as, on top of one for each fragment."""
PATH_STEP = 4
"""The ticks between two evaluations of the danger field, and between two points of a path."""

_FLEE_FACTOR = 2.0  # prey runs for this many times the distance from its hunter
_LAST_PROBABILITY = 0.25  # the probability that the last known fragment with a number is its owner's last


@rare_kernel
def start_guess(
    sight: Sight, game: int, player: int, games: State, guess: int, tracks: Array, count: int
) -> None:
    """Start a guess with the known fragments. In it, enemies coast and have their least possible timers."""
    begin_from_sight(sight, game, player, games, guess, True)
    for track in tracks[:count]:
        fragment = add_fragment(games, guess, track.owner, track, track.vx, track.vy)
        fragment.timer = track.least_timer
        fragment.flying = track.flying and fragment.speed > fragment.top_speed


@rare_kernel
def add_objects(
    sight: Sight, game: int, player: int, games: State, guess: int, food: Array, count: int, reach: float
) -> None:
    """Add the food, ejections and viruses within reach of some fragment of the player. All lie still."""
    counts, progress = sight.counts[game, player], games.games[guess]
    for index in range(count):
        if _is_near(sight, game, player, food[index], reach):
            append_food(games, guess, food[index].x, food[index].y, index)
    for seen in sight.seen_ejections[game, player, : counts.ejections]:
        if progress.ejections < MAX_OTHERS and _is_near(sight, game, player, seen, reach):
            ejection = games.ejections[guess, progress.ejections]
            ejection.x, ejection.y, ejection.owner = seen.x, seen.y, seen.owner
            set_velocity(ejection, 0.0, 0.0, True)
            progress.ejections += 1
    for virus in sight.seen_viruses[game, : counts.viruses]:
        if progress.viruses < MAX_OTHERS and _is_near(sight, game, player, virus, reach):
            append_virus(games, guess, virus.x, virus.y, 0.0, 0.0)
    progress.virus_checks = 0


@kernel
def _is_near(sight: Sight, game: int, player: int, body: Record, reach: float) -> bool:
    is_near = False
    for own in sight.own[game, player, : sight.counts[game, player].own]:
        is_near |= (own.x - body.x) ** 2 + (own.y - body.y) ** 2 < (reach + own.radius) ** 2
    return is_near


@rare_kernel
def add_guesses(games: State, player: int, bot: Record, tracks: Array, count: int, depth: int) -> int:
    """Add copies of the first guess with other enemy timers and targets. Return the number of guesses."""
    guesses, first_enemy, is_open = 1, games.players[FIRST_GUESS, player].fragments, False
    for track in tracks[: count if bot.both_timers else 0]:
        has_siblings = games.players[FIRST_GUESS, track.owner].fragments > 1
        is_open |= has_siblings and track.least_timer < min(depth, track.greatest_timer)
    if is_open:
        copy_game(games, FIRST_GUESS + 1, games, FIRST_GUESS)
        for index in range(count):
            games.fragments[FIRST_GUESS + 1, first_enemy + index].timer = tracks[index].greatest_timer
        guesses = 2

    steering = 0
    for owner in range(games.players.shape[1] if bot.infer_targets else 0):
        is_known, x, y = inferred_target(games.rules[FIRST_GUESS], tracks, count, owner)
        for guess in range(FIRST_GUESS + guesses, FIRST_GUESS + 2 * guesses if is_known else 0):
            if not steering:
                copy_game(games, guess, games, guess - guesses)
            turn.give_command(games, guess, owner, x, y, MOVE)
        steering += is_known
    return 2 * guesses if steering else guesses


@rare_kernel
def simulate(
    games: State,
    guess: int,
    reacts: bool,
    player: int,
    bot: Record,
    plan: Record,
    depth: int,
    field: Array,
    path: Array,
) -> tuple[float, int]:
    """Play a plan for `depth` ticks under a guess, and return its worth and the work that it took.

    With `reacts`, enemies hunt and flee. `field` is the food potential. `path`, of shape (points, 2),
    receives the player's centre every `PATH_STEP` ticks.
    """
    progress, rules, me = games.games[PLAYED], games.rules[PLAYED], games.players[PLAYED, player]
    copy_game(games, PLAYED, games, guess)
    turn.give_command(games, PLAYED, player, plan.x, plan.y, MOVE)
    discount = bot.horizon_worth ** (1 / depth) if bot.sooner_is_better else 1.0
    x, y, mass = _centre(games, player)
    worth, weight, work = 0.0, 1.0, 0
    food, fragments = progress.food + progress.ejections, progress.fragments - me.fragments

    for tick in range(depth):
        if tick % PATH_STEP == 0:
            path[tick // PATH_STEP, 0], path[tick // PATH_STEP, 1] = x, y
            if reacts:
                _react(games, player)
        if tick == plan.split_in:
            me.command = SPLIT
        me.last_score, me.losses = me.score, 0
        work += progress.fragments + TICK_COST
        turn.play_tick(games, PLAYED)
        weight *= discount
        has_event = me.score != me.last_score or me.losses or food != progress.food + progress.ejections
        if has_event or tick % PATH_STEP == PATH_STEP - 1:
            before = mass
            x, y, mass = _centre(games, player)
            eaten = food - progress.food - progress.ejections
            worth += weight * _events(games, guess, player, bot, eaten, mass - before) if has_event else 0.0
            food -= eaten
        if not me.fragments:
            for point in range(tick // PATH_STEP + 1, depth // PATH_STEP):
                path[point, 0], path[point, 1] = path[point - 1, 0], path[point - 1, 1]
            return worth - (weight * bot.death_weight if bot.count_fights else 0.0), work
        if tick % PATH_STEP == PATH_STEP - 1 and fragments and bot.danger_field:
            worth += weight * _danger(games, player, bot, mass) * PATH_STEP / depth

    speed = 0.0
    for member in range(me.fragments):
        fragment = games.fragments[PLAYED, games.members[PLAYED, player, member]]
        speed += min(fragment.speed / fragment.top_speed, 1.0) / me.fragments
    worth += bot.piece_weight * me.fragments + (bot.speed_weight * speed if bot.final_speed else 0.0)
    worth -= bot.corner_weight * corner_cost(rules, x, y) if bot.corner_penalty else 0.0
    worth += bot.field_weight * potential_at(rules, field, x, y) if bot.food_field else 0.0
    return worth, work


@kernel
def _react(games: State, player: int) -> None:
    """Steer each enemy towards the player's nearest fragment if that is prey, or away if it is a hunter."""
    for owner in range(games.players.shape[1]):
        least = math.inf
        for member in range(games.players[PLAYED, owner].fragments if owner != player else 0):
            enemy = games.fragments[PLAYED, games.members[PLAYED, owner, member]]
            for own_member in range(games.players[PLAYED, player].fragments):
                own = games.fragments[PLAYED, games.members[PLAYED, player, own_member]]
                squared, hunts = squared_distance(own, enemy), outweighs(enemy.mass, own.mass)
                if squared < least and (hunts or outweighs(own.mass, enemy.mass)):
                    least, way = squared, 1.0 if hunts else -_FLEE_FACTOR
                    x, y = enemy.x + (own.x - enemy.x) * way, enemy.y + (own.y - enemy.y) * way
                    turn.give_command(games, PLAYED, owner, x, y, MOVE)


@kernel
def _centre(games: State, player: int) -> tuple[float, float, float]:
    x = y = mass = 0.0
    for member in range(games.players[PLAYED, player].fragments):
        fragment = games.fragments[PLAYED, games.members[PLAYED, player, member]]
        x, y, mass = x + fragment.x * fragment.mass, y + fragment.y * fragment.mass, mass + fragment.mass
    return (x / mass, y / mass, mass) if mass else (0.0, 0.0, 0.0)


@kernel
def _events(games: State, guess: int, player: int, bot: Record, food: int, mass: float) -> float:
    """Return the worth of a tick in which all players ate `food` food and the player gained `mass`."""
    me = games.players[PLAYED, player]
    points = me.score - me.last_score
    small = points % FRAGMENT_POINTS  # for food and bursts
    fights = float(points - small)
    if points >= LAST_FRAGMENT_POINTS and not _is_lone_victim(games, guess, player):
        fights -= (1 - _LAST_PROBABILITY) * (LAST_FRAGMENT_POINTS - FRAGMENT_POINTS)
    is_fight = fights > 0 or me.losses > 0
    feeding = small - bot.rival_food_weight * max(food - small, 0)
    feeding += 0.0 if is_fight else bot.mass_weight * mass
    fighting = fights - bot.loss_weight * me.losses + (bot.mass_weight * mass if is_fight else 0.0)
    return (feeding if bot.count_food else 0.0) + (fighting if bot.count_fights else 0.0)


@kernel
def _is_lone_victim(games: State, guess: int, player: int) -> bool:
    """Whether an enemy that is gone had the number 0, which shows that it had no fragment out of sight."""
    for index in range(games.games[guess].fragments):
        fragment = games.fragments[guess, index]
        is_gone = not games.players[PLAYED, fragment.owner].fragments
        if fragment.owner != player and fragment.number == 0 and is_gone:
            return True
    return False


@kernel
def _danger(games: State, player: int, bot: Record, mass: float) -> float:
    """Sum each enemy's threat to every fragment, and its worth as prey to the best placed fragment."""
    total = 0.0
    for index in range(games.games[PLAYED].fragments):
        enemy, greed = games.fragments[PLAYED, index], 0.0
        for member in range(games.players[PLAYED, player].fragments if enemy.owner != player else 0):
            own = games.fragments[PLAYED, games.members[PLAYED, player, member]]
            worth = proximity_worth(bot, own, mass, enemy)
            total, greed = total + min(worth, 0.0), max(greed, worth)
        total += greed
    return total
