"""Rebuilds a player's sight from a server's replies, for `client.py`."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from envs.core.errors import InputError
from envs.snake.config import Config
from envs.snake.protocol import COMMANDS, KEEP, Data, Snake, marks
from envs.snake.rules.lists import add_snake, new_segment
from envs.snake.state import END, FOOD, State, as_grid, cell_at, new_state


class TrackedSnake(NamedTuple):
    """A snake in the server's list, with the slot and the unit id that the tracker has given it."""

    snake: Snake
    slot: int
    id: int


class Tracker:
    """Builds one player's state from each reply. Replies give snakes no ids, so it follows their heads."""

    def __init__(self, config: Config) -> None:
        self._config, self._born = config, 0
        self._board = np.zeros((config.height, config.width), np.int8)
        self.entries: list[TrackedSnake] = []
        """The last list that it was shown."""

    def show(self, data: Data) -> State:
        """Return a state that holds the reply's position as game 0, with this player as player 0."""
        board, listed, config = marks(data), data.snakes or [], self._config
        if board.shape != (config.height, config.width):
            raise InputError(f"the area is no longer {config.width}x{config.height}")
        cells = [cell for snake in listed for cell in snake.body]
        is_inside = all(0 < cell.x < config.width - 1 and 0 < cell.y < config.height - 1 for cell in cells)
        if not is_inside or not all(snake.body for snake in listed) or len(cells) > 2 * board.size:
            raise InputError("the snakes do not fit inside the area")
        self.entries, self._board = self._identified(listed), board
        living = sorted((slot, unit, snake) for snake, slot, unit in self.entries if not snake.dead)
        state = new_state(config, 1, max([1, len(cells), *(slot + 1 for slot, _, _ in living)]))
        as_grid(state.rules[0], state.board[0])[:] = board
        for index, (_, unit, snake) in enumerate(living):
            head = END
            for cell in reversed(snake.body):
                head = new_segment(state, 0, cell_at(state.rules[0], cell.x, cell.y), head)
            add_snake(state, 0, 0, head, len(snake.body), min(snake.energe, config.energy))
            state.snakes[0, 0, index].id = unit
        _move_to_slots(state, [slot for slot, _, _ in living])
        state.players["score"] = sum(len(snake.body) for _, _, snake in living)
        return state

    def commands(self, slots: Sequence[int], actions: Sequence[int]) -> str:
        """Write the actions of the snakes in `slots` as one character for each entry of the last list."""
        chosen = dict(zip(slots, actions, strict=True))
        return "".join(KEEP if snake.dead else COMMANDS[chosen[slot]] for snake, slot, _ in self.entries)

    def _identified(self, listed: Sequence[Snake]) -> list[TrackedSnake]:
        """Match a new list to the last one. Survivors keep their order, and new halves come last."""
        before = self.entries
        known: list[TrackedSnake] = []
        taken = {slot for _, slot, _ in before}
        free = (slot for slot in range(len(before) + len(listed)) if slot not in taken)
        for snake in listed:
            while before and self._has_gone(before[0].snake, snake) and (known or len(before) > 1):
                before = before[1:]
            if before:
                known.append(before[0]._replace(snake=snake))
                before = before[1:]
            else:
                known.append(TrackedSnake(snake, next(free), self._born))
                self._born += 1
        return known

    def _has_gone(self, before: Snake, now: Snake) -> bool:
        """Return whether the snake `before` has left the list, given the snake that now has its position."""
        if before.dead:
            return before != now
        if before.energe > 1 or len(before.body) > 3:  # it cannot starve, even after a split
            return False
        head, was = now.body[0], before.body[0]
        could_shrink = len(before.body) > 1 or self._board[head.y, head.x] == FOOD
        lives = now.energe == self._config.energy and could_shrink
        return abs(head.x - was.x) + abs(head.y - was.y) > 1 or not (lives or now.dead)


def _move_to_slots(state: State, slots: list[int]) -> None:
    """Move the snakes from the first slots to the given ones, which are in ascending order."""
    owner, table = state.players[0, 0], state.snakes[0, 0]
    packed = table[: len(slots)].copy()
    table[: len(slots)] = 0
    if slots:
        packed["next"] = [*slots[1:], END]
        table[slots] = packed
        owner.first, owner.last, owner.slots = slots[0], slots[-1], slots[-1] + 1
