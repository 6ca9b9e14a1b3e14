"""`rule`: flee, or else chase, or else head for the nearest food, or else wander."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from agents.agario.base import AgarioBot
from agents.scripted import Search
from envs.agario.config import SPLIT_ABOVE
from envs.agario.features.food_estimate import can_reach
from envs.agario.orders import COS, DIRECTIONS, SIN, abilities, centre, direction_of, share_inside
from envs.agario.rules.bodies import outweighs, squared_distance, top_speed
from envs.agario.state import MOVE, NONE, SPLIT, Sight
from envs.core.agent import Explanation
from envs.core.kernel import Array, Compiled, Record, kernel, record
from envs.core.rng import derive, fraction
from envs.core.rows import Rows
from envs.core.settings import between

FLEE, CHASE, FEED, WANDER = range(4)
_REASONS = ("flee from a heavier enemy", "chase a lighter enemy", "head for the nearest food", "wander")

_ARRIVED = 60.0
_LUNGE_COSINE = 0.9

Length = Annotated[float, between(0, 10_000)]


class RuleBot(AgarioBot):
    """A bot that takes the first of four behaviours that applies: flee, chase, feed or wander."""

    @dataclass(frozen=True)
    class Parameters:
        flee_within: Annotated[Length, Search(0, 300)] = 150.0
        """Flee from an enemy that can eat a fragment, if the enemy's rim is this near to that fragment."""
        flee_ticks: Annotated[int, between(0, 10_000), Search(0, 60)] = 12
        """Keep fleeing for this many ticks after the last such enemy."""
        wall_margin: Annotated[Length, Search(0, 400)] = 120.0
        """While fleeing, avoid directions in which the wall is nearer than this."""
        chase_within: Annotated[Length, Search(0, 300)] = 150.0
        """Chase an enemy that a fragment can eat, if its centre is this near to the fragment's rim."""
        aim_off: Annotated[float, between(0, 10), Search(0, 1.5)] = 0.5
        """Correct the aim by this share of the distance that inertia carries the fragment."""
        turn_cost: Annotated[float, between(0, 10), Search(0, 2)] = 0.0
        """Choose food by its distance from a point ahead, at this share of that same distance."""
        wander_margin: Annotated[float, between(0, 0.5), Search(0, 0.4)] = 0.1
        """Waypoints keep this share of the world's side from the walls."""
        split_above: Annotated[float, between(0, 1e9), Search(120, 1000)] = 1e9
        """Split when a fragment is heavier than this and no enemy has been seen for `calm_ticks`."""
        calm_ticks: Annotated[int, between(0, 10_000), Search(0, 200)] = 40
        """The ticks without an enemy in sight after which the bot may split."""
        lunge_within: Annotated[Length, Search(0, 250)] = 0.0
        """Split at prey ahead that is nearer than this, if half of the fragment can eat it."""

    MEMORY = record(
        waypoint_x=np.float64,
        waypoint_y=np.float64,
        x=np.float64,  # what it last headed for
        y=np.float64,
        flees_until=np.int64,
        enemy_seen_at=np.int64,
        escape=np.int64,  # a direction
        reason=np.int64,
    )

    def write_actions(self, sight: Sight, rows: Rows, actions: Array) -> None:
        _decide(sight, rows.info, self.parameters, self.memory, actions)

    def explain(self, sight: Sight, rows: Rows, actions: Array) -> Sequence[Explanation]:
        return [self._reason(sight, row, action) for row, action in zip(rows.info, actions, strict=True)]

    def _reason(self, sight: Sight, row: Record, action: int) -> Explanation:
        game, player, (command, direction) = row.game, row.player, divmod(action, DIRECTIONS)
        bot, memory, counts = self.parameters[game], self.memory[game, player], sight.counts[game, player]
        text, (x, y, _) = _REASONS[memory.reason], centre(sight, game, player)
        if memory.reason == FLEE and memory.flees_until < counts.tick + bot.flee_ticks:
            text = "keep fleeing from a heavier enemy that was near"
        elif memory.reason in (CHASE, FEED):
            # The nearest fragment whose aim is this direction is taken to be the one that it steers.
            own = sorted(sight.own[game, player, : counts.own], key=lambda at: squared_distance(at, memory))
            aims = [_aim(sight.rules[game], bot, memory.copy(), each, memory.x, memory.y) for each in own]
            x, y = own[aims.index(direction)][["x", "y"]]
            if direction != direction_of(memory.x - x, memory.y - y):
                text += ", aiming off to allow for its drift"
        if command == SPLIT:
            text += (
                "; split at it" if memory.reason == CHASE else "; split, since no enemy has been seen of late"
            )
        return Explanation(text, paths=[np.array([(x, y), (memory.x, memory.y)])])


@Compiled
def _decide(sight: Sight, rows: Array, parameters: Array, memories: Array, actions: Array) -> None:
    for index, row in enumerate(rows):
        game, player = row.game, row.player
        bot, memory, counts = parameters[game], memories[game, player], sight.counts[game, player]
        x, y, _ = centre(sight, game, player)
        if row.first:
            memory.waypoint_x, memory.waypoint_y = x, y
            memory.flees_until = memory.enemy_seen_at = -1
        if counts.enemies:
            memory.enemy_seen_at = counts.tick

        action = _flee(sight, game, player, bot, memory, x, y)
        if action == NONE:
            action = _chase(sight, game, player, bot, memory)
        if action == NONE:
            action = _feed(sight, game, player, bot, memory)
            if action == NONE:
                action = _wander(sight.rules[game], bot, memory, x, y, row)
            if counts.tick - memory.enemy_seen_at > bot.calm_ticks and abilities(sight, game, player)[0]:
                for own in range(counts.own):
                    if action < DIRECTIONS and sight.own[game, player, own].mass > bot.split_above:
                        action += SPLIT * DIRECTIONS
        actions[index] = action


@kernel
def _flee(sight: Sight, game: int, player: int, bot: Record, memory: Record, x: float, y: float) -> int:
    counts, away_x, away_y = sight.counts[game, player], 0.0, 0.0
    for index in range(counts.enemies):
        enemy = sight.enemies[game, player, index]
        for at in range(counts.own):
            own = sight.own[game, player, at]
            distance = math.sqrt(squared_distance(own, enemy)) + 1e-9
            if outweighs(enemy.mass, own.mass) and distance - enemy.radius < bot.flee_within:
                urge = own.mass / (distance * max(distance - enemy.radius, 1.0))
                away_x, away_y = away_x + (own.x - enemy.x) * urge, away_y + (own.y - enemy.y) * urge
    length = math.sqrt(away_x * away_x + away_y * away_y)
    if length > 0:
        memory.flees_until, best = counts.tick + bot.flee_ticks, -math.inf
        for direction in range(DIRECTIONS):
            cos, sin = COS[direction], SIN[direction]
            room = share_inside(sight.rules[game], x, y, cos * bot.wall_margin, sin * bot.wall_margin)
            worth = (away_x * cos + away_y * sin) / length + 2 * room
            if worth > best:
                memory.escape, best = direction, worth
    if counts.tick > memory.flees_until:
        return NONE
    memory.reason = FLEE
    memory.x, memory.y = x + _ARRIVED * COS[memory.escape], y + _ARRIVED * SIN[memory.escape]
    memory.waypoint_x, memory.waypoint_y = x, y  # so that it draws another
    return memory.escape


@kernel
def _chase(sight: Sight, game: int, player: int, bot: Record, memory: Record) -> int:
    counts, hunter, quarry, least = sight.counts[game, player], NONE, NONE, bot.chase_within
    for index in range(counts.enemies):
        enemy = sight.enemies[game, player, index]
        for at in range(counts.own):
            own = sight.own[game, player, at]
            gap = math.sqrt(squared_distance(own, enemy)) - own.radius
            if outweighs(own.mass, enemy.mass) and gap < least:
                hunter, quarry, least = at, index, gap
    if hunter == NONE:
        return NONE
    own, enemy = sight.own[game, player, hunter], sight.enemies[game, player, quarry]
    ahead = own.vx * (enemy.x - own.x) + own.vy * (enemy.y - own.y)
    is_ahead = ahead > _LUNGE_COSINE * math.sqrt(own.vx * own.vx + own.vy * own.vy) * (least + own.radius)
    can_split = own.mass > SPLIT_ABOVE and abilities(sight, game, player)[0]
    can_lunge = can_split and outweighs(own.mass / 2, enemy.mass)
    command = SPLIT if is_ahead and can_lunge and 0 < least < bot.lunge_within else MOVE
    memory.reason = CHASE
    return command * DIRECTIONS + _aim(sight.rules[game], bot, memory, own, enemy.x, enemy.y)


@kernel
def _feed(sight: Sight, game: int, player: int, bot: Record, memory: Record) -> int:
    rules, counts = sight.rules[game], sight.counts[game, player]
    eater, x, y, least = NONE, 0.0, 0.0, math.inf
    for at in range(counts.own):
        own = sight.own[game, player, at]
        ticks = bot.turn_cost * min(own.mass / rules.inertia_factor, _ARRIVED / top_speed(rules, own.mass))
        from_x, from_y = own.x + own.vx * ticks, own.y + own.vy * ticks
        for index in range(counts.food):
            food = sight.seen_food[game, player, index]
            squared = (food.x - from_x) * (food.x - from_x) + (food.y - from_y) * (food.y - from_y)
            if squared < least and can_reach(rules, own.radius, food):
                eater, x, y, least = at, food.x, food.y, squared
        for index in range(counts.ejections):
            ejection = sight.seen_ejections[game, player, index]
            squared = squared_distance(own, ejection)
            if squared < least and can_reach(rules, own.radius, ejection):
                eater, x, y, least = at, ejection.x, ejection.y, squared
    if eater == NONE:
        return NONE
    memory.reason = FEED
    return _aim(rules, bot, memory, sight.own[game, player, eater], x, y)


@kernel
def _aim(rules: Record, bot: Record, memory: Record, own: Record, x: float, y: float) -> int:
    memory.x, memory.y, dx, dy = x, y, x - own.x, y - own.y
    arrival = math.sqrt(dx * dx + dy * dy) / top_speed(rules, own.mass)
    ticks = bot.aim_off * min(own.mass / rules.inertia_factor, arrival)
    return direction_of(dx - own.vx * ticks, dy - own.vy * ticks)


@kernel
def _wander(rules: Record, bot: Record, memory: Record, x: float, y: float, row: Record) -> int:
    if max(abs(memory.waypoint_x - x), abs(memory.waypoint_y - y)) < _ARRIVED:
        inner = 1 - 2 * bot.wander_margin
        memory.waypoint_x = rules.width * (bot.wander_margin + inner * fraction(derive(row.dice, 0)))
        memory.waypoint_y = rules.height * (bot.wander_margin + inner * fraction(derive(row.dice, 1)))
    memory.reason, memory.x, memory.y = WANDER, memory.waypoint_x, memory.waypoint_y
    return direction_of(memory.x - x, memory.y - y)
