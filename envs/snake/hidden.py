"""Makes a whole game of what one player is told: the board's marks, and its own snakes.

The other snakes are traced along the marks. Their owners, their energy and all later food are drawn. The time
is hidden too, so the game begins at tick 0.
"""

import numpy as np

from envs.core.kernel import Array, allocating_kernel, kernel, rare_kernel
from envs.core.kernel.indices import signed
from envs.core.rng import Key, below, derive
from envs.snake.rules.lists import add_snake, new_segment, tail_of
from envs.snake.rules.maps import NOWHERE, find
from envs.snake.rules.turn import add_to_score
from envs.snake.state import BODY, END, FOOD, HEAD, MOVES, Sight, State, step

_OWNERS, _ENERGIES, _LENGTHS, _LATER = range(4)


@allocating_kernel
def determinize(sight: Sight, game: int, player: int, state: State, into: int, key: Key) -> bool:
    """See `envs.core.game.Engine.determinize`."""
    own, board, totals = sight.players[game, player], state.board[into], state.games[into]
    seats, slots = state.snakes.shape[1:]
    if own.slots > slots:
        return False
    state.rules[into], totals.key, totals.spare = sight.rules[game], derive(key, _LATER), END
    totals.draws = totals.born = totals.tick = totals.food = totals.segments = totals.slots_needed = 0
    totals.length = own.score
    for owner in state.players[into]:
        owner.score = owner.alive = owner.listed = owner.lowest = owner.slots = 0
        owner.first, owner.left = END, False
    untraced = np.empty(len(board), np.bool_)
    for cell in range(len(board)):
        mark = board[cell] = sight.board[game, cell]
        untraced[cell] = mark in (HEAD, BODY)
        totals.food += mark == FOOD
    if not _copy_own(sight, game, player, state, into, untraced):
        return False
    marked = heads = 0
    for cell in range(len(board)):
        marked, heads = marked + untraced[cell], heads + (untraced[cell] and board[cell] == HEAD)
    # Segments can share a cell, but the balance tells how many there are.
    foreign = max(state.rules[into].balance - totals.food - own.score, marked)
    if heads > slots or totals.segments + foreign + seats > state.segments.shape[1]:
        return False
    if seats > 1:
        _add_others(state, into, player, untraced, foreign, key)
    return True


@kernel
def _copy_own(sight: Sight, game: int, player: int, state: State, into: int, untraced: Array) -> bool:
    """The player's snakes keep their slots and ids. Returns whether their segments had room."""
    own, totals = sight.players[game, player], state.games[into]
    state.players[into, player], totals.slots_needed = own, 2 * own.listed
    for slot in range(own.slots):
        state.snakes[into, player, slot] = sight.snakes[game, player, slot]
    slot = own.first
    while slot != END:
        snake = state.snakes[into, player, slot]
        if totals.segments + snake.length > state.segments.shape[1]:
            return False
        index, head = signed(snake.head), END
        for _ in range(snake.length):
            index = signed(sight.segments[game, index].next)
            head = signed(new_segment(state, into, sight.segments[game, index].cell, head))
            untraced[sight.segments[game, index].cell] = False
        snake.head, totals.born, slot = head, max(totals.born, snake.id + 1), snake.next
    return True


@allocating_kernel
def _add_others(state: State, into: int, player: int, untraced: Array, segments: int, key: Key) -> None:
    """Add a snake for each head, and share out the other segments, until there are `segments` more."""
    board, totals, rivals = state.board[into], state.games[into], state.players.shape[1] - 1
    added = np.empty((len(board) + rivals, 2), np.int64)
    count, wanted = signed(0), totals.length + segments
    for cell in range(len(board)):
        if untraced[cell] and board[cell] == HEAD:
            _trace(state, into, player, cell, untraced, added, count, key)
            count += 1
    # A player's last snake lives on, and shows as food while it stands still.
    for _ in range(count, 0 if state.rules[into].mortal else rivals):
        food = signed(find(state, into, FOOD))
        if food != NOWHERE:
            _trace(state, into, player, food, untraced, added, count, key)
            count += 1
    if not count:
        return
    lengths = derive(key, _LENGTHS)
    for cell in range(len(board)):
        if untraced[cell]:
            _lengthen(state, into, added[below(derive(lengths, cell), count)], cell)
    for index in range(wanted - totals.length):
        chosen = added[below(derive(lengths, len(board) + index), count)]
        tail = tail_of(state.segments[into], state.snakes[into, chosen[0], chosen[1]])
        _lengthen(state, into, chosen, signed(tail.cell))


@rare_kernel
def _trace(
    state: State, into: int, player: int, head: int, untraced: Array, added: Array, count: int, key: Key
) -> None:
    """Add a snake that follows the marks from `head`, and write its owner and its slot to `added[count]`."""
    rules, rivals, owners = state.rules[into], state.players.shape[1] - 1, derive(key, _OWNERS)
    rival = below(owners, rivals) + count if count < rivals else below(derive(owners, count), rivals)
    owner = (player + 1 + rival % rivals) % (rivals + 1)
    energy = 1 + below(derive(derive(key, _ENERGIES), count), rules.energy)
    add_snake(state, into, owner, new_segment(state, into, head, END), 1, energy)
    add_to_score(state, into, owner, 1)
    added[count, 0], added[count, 1], untraced[head] = owner, state.players[into, owner].last, False
    tail, move = head, 0
    while move < MOVES:
        following, move = tail + step(rules, move), move + 1
        if untraced[following] and state.board[into, following] == BODY:
            _lengthen(state, into, added[count], following)
            tail, move, untraced[following] = following, 0, False


@kernel
def _lengthen(state: State, into: int, owner_and_slot: Array, cell: int) -> None:
    snake = state.snakes[into, owner_and_slot[0], owner_and_slot[1]]
    new_segment(state, into, cell, snake.head)
    snake.length += 1
    add_to_score(state, into, owner_and_slot[0], 1)
