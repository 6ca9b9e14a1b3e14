"""The bot `online`. A player's snakes share one network, which starts every game from random weights."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from agents.snake.base import SnakeBot
from agents.snake.online import network
from envs.core.agent import Explanation
from envs.core.kernel import Array, Compiled, Record, kernel, record
from envs.core.kernel.arrays import copy_into
from envs.core.rng import Key, below, derive
from envs.core.rows import Rows
from envs.core.stored import stored_as
from envs.snake.state import ALIVE, FOOD, MOVES, SPLIT, Sight
from envs.snake.views.compact import ARTICLE_RADIUS, crop

ATE, STUCK, STOOD, SHRANK, MOVED = range(5)
TARGETS = (0.99, 0.01, 0.1, 0.2, 0.5)
"""The target of the network's output for each outcome. The first outcome that applies counts."""
NEW = len(TARGETS)
_OUTCOMES = ("ate", "stood still with one segment", "stood still", "lost a segment", "moved")
_LESSONS = (*map("last time it {}: corrected towards {}".format, _OUTCOMES, TARGETS), "its first move")
_TEXTS = [f"the highest output; {lesson}" for lesson in _LESSONS]

ACTIONS = SPLIT + 1
_SIDE = 2 * ARTICLE_RADIUS + 1
_NEIGHBOURS = tuple(network.INPUTS // 2 + offset for offset in (-1, 1, -_SIDE, _SIDE))

_BEFORE = record(
    id=np.int64,  # the id of the snake that decided in this slot last
    cell=np.int32,  # the cell of its head at that time
    length=np.int32,  # its length at that time
    ahead=np.int8,  # the mark on the cell that it tried to enter, or 0 if it split
    is_known=np.bool_,  # whether the other fields are set
)
_DECISION = record(outputs=(np.float64, ACTIONS), marks=(np.int8, network.INPUTS), outcome=np.int8)


@stored_as("weights trails before")
class Memory(NamedTuple):
    """What the bot remembers. The first two axes are the game and the player."""

    weights: Array
    """The network's weights, by action and input."""
    histories: Array
    """By slot, a `HISTORY` record of the snake's last moves."""
    before: Array
    """By slot, the snake as it was at its last decision."""


class OnlineBot(SnakeBot):
    """After every move, corrects the network towards a target that depends on what the move led to."""

    @dataclass(frozen=True)
    class Parameters:
        credit: Literal["none", "constant", "linear", "halving"] = "halving"
        """How the learning rate falls over a snake's last eight moves. `none` corrects only the last."""

    def start(self, games: int) -> None:
        self.parameters = np.array([network.RATES[self.settings.credit]]).repeat(games, axis=0)
        self.memory = self._new_memory(games, 1)

    def can_use_threads(self) -> bool:
        """Its memory grows while it acts."""
        return False

    def write_actions(self, sight: Sight, rows: Rows, actions: Array) -> None:
        if sight.snakes.shape[2] > self.memory.histories.shape[2]:
            larger = self._new_memory(len(self.parameters), sight.snakes.shape[2])
            self.memory = copy_into(larger, self.memory)
        self._decisions = np.empty(len(rows), _DECISION)
        _decide(sight, rows.info, self.parameters, self.memory, self._decisions, actions)

    def explain(self, sight: Sight, rows: Rows, actions: Array) -> Sequence[Explanation]:
        return [Explanation(_TEXTS[each.outcome], each.outputs, "output") for each in self._decisions]

    def _new_memory(self, games: int, slots: int) -> Memory:
        players = games, self.scenario.seats
        return Memory(
            np.zeros((*players, ACTIONS, network.INPUTS)),
            np.zeros((*players, slots), network.HISTORY),
            np.zeros((*players, slots), _BEFORE),
        )


@Compiled
def _decide(
    sight: Sight, rows: Array, rates: Array, memory: Memory, decisions: Array, actions: Array
) -> None:
    for index in range(len(rows)):
        row, decision = rows[index], decisions[index]
        game, player = row.game, row.player
        rules, snake = sight.rules[game], sight.snakes[game, player, row.slot]
        weights, history = memory.weights[game, player], memory.histories[game, player, row.slot]
        before = memory.before[game, player, row.slot]

        if index == 0 or game != rows[index - 1].game or player != rows[index - 1].player:
            if row.first and snake.energy > 0:  # a new half has no energy, so this is a new game
                _forget(weights, memory.before[game, player], row.dice)
            _learn_from_the_dead(sight, game, player, memory, rates[game])

        if before.is_known:
            decision.outcome = outcome(rules, before, snake)
            network.correct(weights, history, rates[game], TARGETS[decision.outcome])
        else:
            decision.outcome, history.moves = NEW, 0

        crop(rules, sight.board[game], snake.cell, ARTICLE_RADIUS, decision.marks)
        action = actions[index] = network.choose(weights, decision.marks, decision.outputs)
        network.remember(history, decision.marks, action)
        before.id, before.cell, before.length, before.is_known = snake.id, snake.cell, snake.length, True
        before.ahead = decision.marks[_NEIGHBOURS[action]] if action < MOVES else 0


@kernel
def outcome(rules: Record, before: Record, snake: Record) -> int:
    """Work out what a snake's last move led to, from nothing but what the server tells."""
    if snake.cell == before.cell:
        return STUCK if before.length == 1 else STOOD
    if snake.energy < rules.energy:
        return ATE if snake.length > before.length else MOVED
    # Hunger struck. A player's last snake keeps its one segment whether it ate or starved.
    ate = before.ahead == FOOD if before.length == 1 else snake.length == before.length
    return ATE if ate else SHRANK


@kernel
def _forget(weights: Array, before: Array, dice: Key) -> None:
    """Start a new game with random weights."""
    for action in range(ACTIONS):
        for at in range(network.INPUTS):
            weights[action, at] = (below(derive(dice, action * network.INPUTS + at), 1000) - 500) / 1000
    for slot in range(len(before)):
        before[slot].is_known = False


@kernel
def _learn_from_the_dead(sight: Sight, game: int, player: int, memory: Memory, rates: Array) -> None:
    """Correct the last moves of the snakes that have starved since the last tick."""
    snakes, weights = sight.snakes[game, player], memory.weights[game, player]
    for slot in range(min(len(snakes), memory.before.shape[2])):
        before = memory.before[game, player, slot]
        if before.is_known and (snakes[slot].status != ALIVE or snakes[slot].id != before.id):
            # The server does not tell where it died, but it left food there.
            moved = before.ahead > 0 and sight.board[game, before.cell] != FOOD
            ending = SHRANK if moved else STUCK if before.length == 1 else STOOD
            network.correct(weights, memory.histories[game, player, slot], rates, TARGETS[ending])
            before.is_known = False
