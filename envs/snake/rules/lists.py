"""The linked lists that hold each snake's segments and each player's snakes. No rule of the game is here."""

from envs.core.kernel import Array, Record, kernel
from envs.core.kernel.indices import as_index
from envs.snake.state import ALIVE, END, FREE, NO_COMMAND, NOTHING, State


@kernel
def new_segment(state: State, game: int, cell: int, after: int) -> int:
    """Insert a segment after another and return its index. If `after` is `END`, it starts a new ring."""
    totals, segments = state.games[game], state.segments[game]
    index = totals.segments
    if totals.spare != END:
        index = totals.spare
        totals.spare = segments[as_index(index)].next
    totals.segments += 1
    # Each slot adds a segment to the pool, and at most half of the slots hold snakes that can eat.
    totals.slots_needed = max(totals.slots_needed, 2 * (totals.segments - state.rules[game].pool))

    segment = segments[as_index(index)]
    segment.cell, segment.next = cell, index
    if after != END:
        segment.next, segments[as_index(after)].next = segments[as_index(after)].next, index
    return index


@kernel
def tail_of(segments: Array, snake: Record) -> Record:
    return segments[as_index(segments[as_index(snake.head)].next)]


@kernel
def drop_tail(state: State, game: int, snake: Record) -> None:
    """Free a snake's last segment."""
    totals, head = state.games[game], state.segments[game, as_index(snake.head)]
    index, tail = head.next, tail_of(state.segments[game], snake)
    head.next = tail.next
    tail.next, totals.spare = totals.spare, index
    totals.segments -= 1
    snake.length -= 1


@kernel
def cut(segments: Array, snake: Record, count: int) -> int:
    """Split the last `count` segments off a snake into a ring of their own, and return that ring's head."""
    head = segments[as_index(snake.head)]
    tail = index = head.next
    for _ in range(count - 1):
        index = segments[as_index(index)].next
    head.next, segments[as_index(index)].next = segments[as_index(index)].next, tail
    snake.length -= count
    return index


@kernel
def add_snake(state: State, game: int, player: int, head: int, length: int, energy: int) -> None:
    """Make a snake of a ring of segments, in the player's lowest free slot and at the end of its list."""
    totals, owner, snakes = state.games[game], state.players[game, player], state.snakes[game, player]
    slot = 0
    while slot < owner.slots and snakes[slot].status != FREE:
        slot += 1
    snake = snakes[slot]
    snake.id, snake.status, snake.command, snake.next = totals.born, ALIVE, NO_COMMAND, END
    snake.head, snake.cell = head, state.segments[game, as_index(head)].cell
    snake.length, snake.energy, snake.gain, snake.event = length, energy, 0, NOTHING
    if owner.first == END:
        owner.first = slot
    else:
        snakes[as_index(owner.last)].next = slot
    owner.last, owner.lowest, owner.slots = slot, min(owner.lowest, slot), max(owner.slots, slot + 1)
    owner.alive += 1
    owner.listed += 1
    totals.born += 1
    totals.slots_needed = max(totals.slots_needed, 2 * owner.listed)


@kernel
def remove_snake(state: State, game: int, player: int, slot: int, previous: int) -> None:
    """Take a snake from its player's list and free its slot. `previous` is the slot before it, or `END`."""
    owner, snakes = state.players[game, player], state.snakes[game, player]
    snake = snakes[as_index(slot)]
    for _ in range(snake.length):
        drop_tail(state, game, snake)
    if previous == END:
        owner.first = snake.next
    else:
        snakes[as_index(previous)].next = snake.next
    if owner.last == slot:
        owner.last = previous
    snake.status = FREE
    owner.listed -= 1


@kernel
def trim_slots(owner: Record, snakes: Array) -> None:
    """Narrow a player's range of slots in use, where its ends have become free."""
    if owner.slots - owner.lowest > owner.listed:
        while owner.slots > owner.lowest and snakes[as_index(owner.slots - 1)].status == FREE:
            owner.slots -= 1
        while owner.lowest < owner.slots and snakes[as_index(owner.lowest)].status == FREE:
            owner.lowest += 1
