"""The contents of a position of Snake Master. `envs.core.game.Contents` describes each function."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from envs.core.errors import InputError
from envs.core.kernel import Array
from envs.core.position.contents import Bounds, number, sequence, table
from envs.snake.config import Config
from envs.snake.rules.lists import add_snake, new_segment
from envs.snake.rules.turn import add_to_score
from envs.snake.state import (
    ALIVE,
    BODY,
    EMPTY,
    END,
    FOOD,
    HEAD,
    WALL,
    State,
    as_grid,
    body,
    cell_at,
    new_state,
    place_of,
)


def read(state: State) -> dict[str, Any]:
    rules = state.rules[0]
    inside = as_grid(rules, state.board[0])[1:-1, 1:-1]
    walls, food = ([(x, y) for y, x in (np.argwhere(inside == mark) + 1).tolist()] for mark in (WALL, FOOD))
    snakes = []
    for player, slots in enumerate(state.snakes[0]):
        used = slots[: state.players[0, player].slots]
        for snake in np.sort(used[used["status"] == ALIVE], order="id"):  # the order in which they move
            x, y = place_of(rules, body(state, 0, snake))
            snakes.append((player, int(snake.energy), list(zip(x.tolist(), y.tolist(), strict=True))))
    return {"turn": int(state.games[0].tick), "walls": walls, "food": food, "snakes": snakes}


def write(config: Config, state: State, contents: Mapping[str, Any], given: Collection[str]) -> State:
    inside, area = {"x": (1, config.width - 2), "y": (1, config.height - 2)}, config.width * config.height
    walls, food = (table(name, contents[name], inside, area) for name in ("walls", "food"))
    snakes = [_snake(config, entry, inside) for entry in sequence("snakes", contents["snakes"], area)]
    if not 0 < (segments := sum(len(cells) for *_, cells in snakes)) <= 2 * area:
        raise InputError(f"the snakes must have from 1 to {2 * area:,} segments, got {segments:,}")
    most_snakes = np.bincount([player for player, *_ in snakes]).max()
    opening, state = state, new_state(config, 1, max(most_snakes, segments - state.rules[0].pool))
    rules, totals, grid = state.rules[0], state.games[0], as_grid(state.rules[0], state.board[0])
    totals.key, totals.draws = opening.games[0].key, opening.games[0].draws
    totals.tick = number("turn", contents["turn"], 0, config.turns - 1)

    taken = np.concatenate([cells for *_, cells in snakes])
    grid[1:-1, 1:-1] = EMPTY
    if "food" not in given:
        grid[food[:, 1], food[:, 0]] = FOOD
    grid[walls[:, 1], walls[:, 0]] = WALL
    for x, y in np.concatenate([taken, food] if "food" in given else [taken]).tolist():
        if "walls" in given and grid[y, x] == WALL:
            raise InputError(f"the wall at ({x}, {y}) lies on a snake or on food")
    grid[taken[:, 1], taken[:, 0]] = BODY
    for player, energy, cells in snakes:
        head = END
        for cell in cell_at(rules, *cells[::-1].T):
            head = new_segment(state, 0, cell, head)
        add_snake(state, 0, player, head, len(cells), energy)
        add_to_score(state, 0, player, len(cells))
        grid[cells[0, 1], cells[0, 0]] = HEAD
    if "food" in given:  # a player's last snake may stand on food
        grid[food[:, 1], food[:, 0]] = FOOD
    totals.food = (grid == FOOD).sum()
    return state


def _snake(config: Config, entry: Any, inside: Mapping[str, Bounds]) -> tuple[int, int, Array]:
    if not isinstance(entry, list | tuple) or len(entry) != 3:
        raise InputError(f"each entry of snakes must be (player, energy, cells), got {entry!r}")
    cells = table("a snake's cells", entry[2], inside, 2 * config.width * config.height)
    if not len(cells) or (np.abs(np.diff(cells, axis=0)).sum(axis=1) > 1).any():
        raise InputError(f"a snake needs cells, each on or beside the one before, got {cells.tolist()}")
    player = number("a snake's player", entry[0], 0, config.players - 1)
    return player, number("a snake's energy", entry[1], 0, config.energy), cells
