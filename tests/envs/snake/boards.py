"""Games from pictures, and games after some seeded play."""

import numpy as np

import envs
from envs.snake.config import Config
from envs.snake.referee import Referee
from envs.snake.render import SYMBOLS, board_lines
from envs.snake.rules import lists, turn
from envs.snake.state import BODY, END, FOOD, HEAD, as_grid, body, cell_at, listed_slots, new_state, place_of

MARKS = {symbol: mark for mark, symbol in SYMBOLS.items()}


def game(picture, *players, **settings):
    """A referee for the inside of a board. A player is a list of snakes, each a list of (x, y), head first.

    The balance is what the picture and the snakes hold, unless it is given.
    """
    lines = picture.split()
    total = picture.count("*") + sum(len(snake) for snakes in players for snake in snakes)
    config = Config(
        len(players), width=len(lines[0]) + 2, height=len(lines) + 2, walls=0, balance=0, **settings
    )
    referee = Referee(config)
    state = referee.state = new_state(config, 1, 32)
    state.rules["balance"] = total
    as_grid(state.rules[0], state.board[0])[1:-1, 1:-1] = [[MARKS[each] for each in line] for line in lines]
    for player, snakes in enumerate(players):
        for snake in snakes:
            head = END
            for x, y in reversed(snake):
                cell = cell_at(state.rules[0], x, y)
                head, state.board[0, cell] = lists.new_segment(state, 0, cell, head), BODY
            state.board[0, cell] = HEAD
            lists.add_snake(state, 0, player, head, len(snake), config.energy)
            turn.add_to_score(state, 0, player, len(snake))
    state.games["food"] = (state.board == FOOD).sum()
    return referee


def play(referee, *ticks):
    """Each tick is the players' commands, with spaces between players."""
    for tick in ticks:
        for player, text in enumerate(tick.split(" ")):
            referee.command(player, text)
        referee.tick()


def inside(referee):
    return " ".join(line[1:-1] for line in board_lines(referee.state, 0)[1:-1])


def bodies(state, player=0, game=0):
    snakes = (state.snakes[game, player, slot] for slot in listed_slots(state, game, player))
    return [list(zip(*place_of(state.rules[game], body(state, game, each)), strict=True)) for each in snakes]


def crowded(games=2, ticks=25, seed=500_000, **settings):
    """A batch of small, rich boards on which snakes have grown and split."""
    small = {"width": 16, "height": 13, "walls": 12, "balance": 60, "snakes": 4}
    batch, rng = (
        envs.batch("snake", games, seed, threads=1, **(small | settings)),
        np.random.default_rng(seed),
    )
    for _ in range(ticks):
        batch.step(rng.choice(5, len(batch.rows), p=[0.24] * 4 + [0.04]))
    return batch
