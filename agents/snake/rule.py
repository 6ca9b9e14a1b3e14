"""The bot `rule`, in which each snake forages for itself."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from agents.scripted import Search
from agents.snake.base import SnakeBot
from envs.core.agent import Explanation
from envs.core.kernel import Array, Compiled, Record, kernel, record
from envs.core.rng import Key, derive, fraction
from envs.core.rows import Rows
from envs.core.settings import Fraction, between
from envs.snake.features.distances import (
    FIRST,
    LEAST_REACH,
    TIED,
    DistanceMaps,
    find_foes,
    find_heads,
    new_distance_maps,
    search_from_head,
)
from envs.snake.rules.maps import NOWHERE
from envs.snake.state import MOVES, SPLIT, Sight, place_of

Length = Annotated[int, between(2, 100_000)]
Weight = Annotated[float, between(0, 100)]

FEED, ROAM, GROW, TOO_LONG, ESCAPE, WAIT = range(6)
_REASONS = (
    "feed: this way is worth the most, and leads to food",
    "roam: this way is worth the most, though no food is in reach on it",
    "split: there is food for two",
    "split: too long",
    "split: trapped",
    "wait: trapped, and a single segment stands still by splitting",
)
_SPLIT_NOTE = {SPLIT: "decided by length and food, and not by worth"}
_DECISION = record(values=(np.float64, MOVES), target=np.int32, reason=np.int8)
_NOISE = 1e-6


class RuleBot(SnakeBot):
    """Takes shortest paths to the food that it reaches before any other head, and splits to spread out."""

    @dataclass(frozen=True)
    class Parameters:
        decay: Annotated[Fraction, Search(0.2, 0.9)] = 0.5
        """A food next to the head has the value 1, which is multiplied by this for each further step."""
        tied: Annotated[Fraction, Search(0, 1)] = 0.5
        """The factor on the value of a food that another head is equally near to."""
        late: Annotated[Fraction, Search(0, 0.5)] = 0.1
        """The factor on the value of a food that another head is nearer to."""
        ground: Annotated[Weight, Search(0, 0.02)] = 0.001
        """The value of each cell that this head is the nearest to, since food may appear there."""
        disputed: Annotated[Weight, Search(1, 4)] = 1.0
        """The factor on a food that a foe is nearly the nearest to. At 1, foes count like own snakes."""
        front: Annotated[Weight, Search(0, 0.05)] = 0.0
        """What such a foe adds to the value of a cell."""
        dead_end: Annotated[Weight, Search(0, 2)] = 1.0
        """The cost of a path that ends within three steps, for a snake too long to turn round."""
        split_at: Annotated[Length, Search(3, 10)] = 6
        """A snake of this length splits if there is food for two."""
        split_food: Annotated[Weight, Search(0, 1.5)] = 0.25
        """There is food for two if all the food in reach has at least this value."""
        meal_first: Annotated[Weight, Search(0, 3)] = 1.0
        """That split is put off while the best move has at least this value."""
        longest: Annotated[Length, Search(5, 30)] = 12
        """A snake of this length splits in any case."""
        reach: Annotated[int, between(1, 100)] = 30
        """The number of steps that are searched if no food is near."""

    def start(self, games: int) -> None:
        super().start(games)
        self._maps = new_distance_maps(self.scenario.config, 1)

    def write_actions(self, sight: Sight, rows: Rows, actions: Array) -> None:
        self._decisions = np.empty(len(rows), _DECISION)
        _decide(sight, rows.info, self.parameters, self._maps, self._decisions, actions)

    def explain(self, sight: Sight, rows: Rows, actions: Array) -> Sequence[Explanation]:
        explanations = []
        heads = sight.snakes["cell"][rows.game, rows.player, rows.slot]
        for game, head, decision in zip(rows.game, heads, self._decisions, strict=True):
            line = np.column_stack(place_of(sight.rules[game], np.array([head, decision.target])))
            paths = [line] if decision.reason == FEED else []
            values = np.append(decision["values"], np.nan)
            notes = dict.fromkeys(np.flatnonzero(np.isnan(values)).tolist(), "blocked") | _SPLIT_NOTE
            text = _REASONS[decision.reason]
            explanations.append(Explanation(text, values, "worth", paths=paths, notes=notes))
        return explanations


@Compiled
def _decide(
    sight: Sight, rows: Array, parameters: Array, maps: DistanceMaps, decisions: Array, actions: Array
) -> None:
    for index in range(len(rows)):
        row, decision = rows[index], decisions[index]
        rules, board, bot = sight.rules[row.game], sight.board[row.game], parameters[row.game]
        snake = sight.snakes[row.game, row.player, row.slot]
        if index == 0 or row.game != rows[index - 1].game:
            find_heads(sight, row.game, maps, 0)
        if bot.disputed != 1 or bot.front:
            find_foes(sight, row.game, row.player, maps, 0)
        count, searched = search_from_head(rules, board, maps, 0, snake.cell, bot.reach)
        foods = maps.foods[0, :count]
        in_reach = _value_moves(bot, snake, foods, maps.ways[0], searched, decision.values)
        move = _best_move(decision.values, row.dice)
        has_food_for_two = snake.length >= bot.split_at and in_reach >= bot.split_food

        if move == NOWHERE:
            # A split frees the rear half, and makes a snake of one segment stand still.
            decision.reason = ESCAPE if snake.length > 1 else WAIT
        elif snake.length >= bot.longest:
            decision.reason = TOO_LONG
        elif has_food_for_two and decision.values[move] < bot.meal_first:
            decision.reason = GROW
        else:
            decision.target = _nearest_food(foods, move)
            decision.reason = ROAM if decision.target == NOWHERE else FEED
        actions[index] = move if decision.reason <= ROAM else SPLIT


@kernel
def _value_moves(
    bot: Record, snake: Record, foods: Array, ways: Array, searched: int, values: Array
) -> float:
    """Write the value of each move, or NaN if it is blocked, and return the value of all food in reach."""
    for move in range(MOVES):
        way = ways[move]
        is_trap = snake.length > 1 and way.depth < min(searched, LEAST_REACH)
        room = bot.ground * way.ground + bot.front * way.front - (bot.dead_end if is_trap else 0.0)
        values[move] = room if way.depth else np.nan
    total, nearness, distance = 0.0, 1.0, 1
    for food in foods:
        while distance < food.distance:
            nearness, distance = nearness * bot.decay, distance + 1
        worth = nearness * (1.0 if food.claim == FIRST else bot.tied if food.claim == TIED else bot.late)
        total += worth
        worth *= bot.disputed if food.disputed else 1.0
        for move in range(MOVES):
            values[move] += worth if food.moves >> move & 1 else 0.0
    return total


@kernel
def _best_move(values: Array, dice: Key) -> int:
    """Return the move with the highest value, or `NOWHERE` if all are blocked. The dice break ties."""
    best, most = NOWHERE, -np.inf
    for move in range(MOVES):
        value = values[move] + _NOISE * abs(values[move]) * fraction(derive(dice, move))
        if value > most:
            best, most = move, value
    return best


@kernel
def _nearest_food(foods: Array, move: int) -> int:
    for index in range(len(foods)):
        if foods[index].moves >> move & 1:
            return foods[index].cell
    return NOWHERE
