"""Food, kept in list order and found by place, so that what lies far away costs nothing.

Each cell of a grid chains its food. A game's `bits` hold a word for each row that marks the cells
with food, then room for marking cells and slots, which is clear between uses.
"""

from envs.agario.state import CELLS, NONE, State
from envs.core.kernel import Record, kernel, rare_kernel
from envs.core.kernel.indices import as_index

MARKED_CELLS, MARKED_SLOTS = CELLS, 2 * CELLS


@kernel
def line(position: float, cells_per_length: float) -> int:
    """The row or column of a coordinate, or the nearest one."""
    return as_index(min(max(int(position * cells_per_length), 0), CELLS - 1))


@kernel
def columns_near(rules: Record, x: float, reach: float) -> int:
    """A bit for each column within reach."""
    return (2 << line(x + reach, rules.cells_across)) - (1 << line(x - reach, rules.cells_across))


@kernel
def clear_food(state: State, game: int) -> None:
    state.games[game].food = state.games[game].food_slots = 0
    for row in range(CELLS):
        state.bits[game, row] = 0


@kernel
def append_food(state: State, game: int, x: float, y: float, number: int) -> None:
    """Put a food at the end of the list, which must have room."""
    rules, progress = state.rules[game], state.games[game]
    row, column = line(y, rules.cells_down), line(x, rules.cells_across)
    food = state.food[game, progress.food_slots]
    food.x, food.y, food.id = x, y, number
    food.next = state.cells[game, row, column] if state.bits[game, row] >> column & 1 else NONE
    state.cells[game, row, column] = progress.food_slots
    state.bits[game, row] |= 1 << column
    progress.food += 1
    progress.food_slots += 1


@rare_kernel
def pack_food(state: State, game: int) -> None:
    """Free the slots of eaten food."""
    used = state.games[game].food_slots
    clear_food(state, game)
    for slot in range(used):
        food = state.food[game, slot]
        if food.id != NONE:
            append_food(state, game, food.x, food.y, food.id)


@kernel
def remove_food(state: State, game: int, row: int, column: int, slot: int) -> None:
    """Take a food out of its cell's chain. Its own `next` stays, for a loop that is following the chain."""
    food, before = state.food[game, slot], state.cells[game, row, column]
    food.id = NONE
    state.games[game].food -= 1
    if before != slot:
        while state.food[game, before].next != slot:
            before = state.food[game, before].next
        state.food[game, before].next = food.next
    elif food.next == NONE:
        state.bits[game, row] ^= 1 << column
    else:
        state.cells[game, row, column] = food.next
