"""The list of food, with a grid that finds it by position, so that distant food costs no time.

Each cell of the grid has a linked list of its food. A game's `bits` begin with a word for each row, which
marks the cells that have food. The words from `MARKED_CELLS` and `MARKED_SLOTS` on are scratch for `fog`, and
are 0 between uses.
"""

from envs.agario.state import CELLS, NONE, State
from envs.core.kernel import Record, kernel, rare_kernel
from envs.core.kernel.indices import as_index

MARKED_CELLS, MARKED_SLOTS = CELLS, 2 * CELLS


@kernel
def grid_index(position: float, cells_per_length: float) -> int:
    """Return the grid's row or column for a coordinate, or the nearest one if it lies outside."""
    return as_index(min(max(int(position * cells_per_length), 0), CELLS - 1))


@kernel
def columns_near(rules: Record, x: float, reach: float) -> int:
    """Return a mask with a bit for each column within reach of x."""
    return (2 << grid_index(x + reach, rules.cells_across)) - (1 << grid_index(x - reach, rules.cells_across))


@kernel
def clear_food(state: State, game: int) -> None:
    state.games[game].food = state.games[game].food_slots = 0
    for row in range(CELLS):
        state.bits[game, row] = 0


@kernel
def append_food(state: State, game: int, x: float, y: float, number: int) -> None:
    """Put a food at the end of the list, which must have room."""
    rules, progress = state.rules[game], state.games[game]
    row, column = grid_index(y, rules.cells_down), grid_index(x, rules.cells_across)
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
    for food in state.food[game, :used]:
        if food.id != NONE:
            append_food(state, game, food.x, food.y, food.id)


@kernel
def remove_food(state: State, game: int, row: int, column: int, slot: int) -> None:
    """Unlink a food from its cell. Its own `next` stays valid, for a loop that is following the list."""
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
