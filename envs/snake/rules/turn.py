"""One tick of Snake Master, by the rules of the original server."""

from envs.core.kernel import Array, Record, kernel
from envs.core.kernel.indices import as_index
from envs.snake.rules.lists import add_snake, cut, drop_tail, new_segment, remove_snake, tail_of, trim_slots
from envs.snake.rules.maps import balance, mark
from envs.snake.state import (
    ALIVE,
    ATE,
    BODY,
    DEAD,
    EMPTY,
    END,
    FOOD,
    HALVED,
    HEAD,
    MOVES,
    NO_COMMAND,
    NOTHING,
    SPLIT,
    State,
    step,
)


@kernel
def leave(state: State, game: int, player: int) -> None:
    """Turn a player's snakes into food. As in the original, the last is spared and stays in the balance."""
    owner = state.players[game, player]
    slot = owner.first
    while slot != END:
        snake = state.snakes[game, player, slot]
        _die(state, game, player, snake)
        slot = snake.next
    owner.left = True


@kernel
def play_turn(state: State, game: int) -> None:
    """Advance one game by a tick.

    Each snake acts and then hungers before the next one starts, so earlier snakes win contested cells.
    """
    for player in range(state.players.shape[1]):
        owner, snakes = state.players[game, player], state.snakes[game, player]
        trim_slots(owner, snakes)
        slot = owner.first
        for _ in range(0 if owner.left else owner.listed):  # not the halves that are born meanwhile
            snake = snakes[as_index(slot)]
            if snake.status == ALIVE:
                _act(state, game, player, snake)
                _hunger(state, game, player, snake)
            slot = snake.next
        # The original sweeps after the balance, which does not read the lists.
        if owner.listed > owner.alive:
            _sweep(state, game, player)
    balance(state, game)
    state.games[game].tick += 1


@kernel
def add_to_score(state: State, game: int, player: int, segments: int) -> None:
    state.players[game, player].score += segments
    state.games[game].length += segments


@kernel
def _act(state: State, game: int, player: int, snake: Record) -> None:
    rules, command = state.rules[game], snake.command
    snake.gain, snake.event = 0, NOTHING
    if command == SPLIT:
        snake.command = NO_COMMAND
        if snake.length > 1:
            _split(state, game, player, snake)
        return
    # With no command a snake moves onto its own cell, which is open if a mark has overwritten its head.
    target = as_index(snake.cell + (step(rules, command) if command < MOVES else 0))
    found = state.board[game, target]
    if found == FOOD:
        _eat(state, game, player, snake)
    if found > 0:
        _move(state.board[game], state.games[game], state.segments[game], snake, target)


@kernel
def _split(state: State, game: int, player: int, snake: Record) -> None:
    """No mark changes in a split. The new half has no energy, so it loses a segment in its first tick."""
    length = snake.length - snake.length // 2
    add_snake(state, game, player, cut(state.segments[game], snake, length), length, 0)
    snake.event = HALVED


@kernel
def _eat(state: State, game: int, player: int, snake: Record) -> None:
    rules = state.rules[game]
    new_segment(state, game, tail_of(state.segments[game], snake).cell, snake.head)
    snake.length += 1
    snake.gain, snake.event = 1, ATE
    add_to_score(state, game, player, 1)
    if rules.eat_restores_energy:
        snake.energy = rules.energy


@kernel
def _move(board: Array, totals: Record, segments: Array, snake: Record, target: int) -> None:
    """The tail's segment becomes the head. All the snake's cells are marked anew, whatever was on them."""
    snake.head = segments[as_index(snake.head)].next
    segment = segments[as_index(snake.head)]
    mark(board, totals, segment.cell, EMPTY)
    segment.cell = snake.cell = target
    for _ in range(snake.length - 1):
        segment = segments[as_index(segment.next)]
        mark(board, totals, segment.cell, BODY)
    mark(board, totals, target, HEAD)


@kernel
def _hunger(state: State, game: int, player: int, snake: Record) -> None:
    snake.energy -= 1
    if snake.energy > 0:
        return
    if snake.length == 1:
        _die(state, game, player, snake)
        return
    # The cell is emptied even if another segment is on it, which leaves a hole.
    mark(state.board[game], state.games[game], tail_of(state.segments[game], snake).cell, EMPTY)
    drop_tail(state, game, snake)
    snake.energy = state.rules[game].energy
    snake.gain -= 1
    add_to_score(state, game, player, -1)


@kernel
def _die(state: State, game: int, player: int, snake: Record) -> None:
    """Turn a snake into food. A player's last snake lives on, standing on that food."""
    rules, owner, index = state.rules[game], state.players[game, player], snake.head
    for _ in range(snake.length):
        segment = state.segments[game, as_index(index)]
        mark(state.board[game], state.games[game], segment.cell, FOOD)
        index = segment.next
    if snake.status == DEAD:
        return
    if owner.alive == 1 and not rules.mortal:
        snake.energy = rules.energy
        return
    snake.status = DEAD
    snake.gain -= 1
    owner.alive -= 1
    add_to_score(state, game, player, -snake.length)


@kernel
def _sweep(state: State, game: int, player: int) -> None:
    """Remove the dead from a player's list. Like the original, it skips the entry after each of them."""
    snakes = state.snakes[game, player]
    previous, slot = END, state.players[game, player].first
    while slot != END:
        if snakes[as_index(slot)].status == DEAD:
            remove_snake(state, game, player, slot, previous)
            slot = snakes[as_index(slot)].next
        if slot != END:
            previous, slot = slot, snakes[as_index(slot)].next
