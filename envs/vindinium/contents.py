"""The contents of a position of Vindinium. `envs.core.game.Contents` describes each function."""

from collections.abc import Collection, Mapping
from typing import Any

from envs.core.errors import InputError, naming
from envs.core.position.contents import number, numbers, text
from envs.vindinium import boards
from envs.vindinium.boards import AIR, HEROES, MINE, OWNED, WALL, Board
from envs.vindinium.config import Config
from envs.vindinium.rules.turn import MAX_LIFE
from envs.vindinium.state import State, board_of, cell_at, places, tiles_of

MAX_GOLD = 1_000_000_000


def read(state: State) -> dict[str, Any]:
    heroes = state.heroes[0]
    return {
        "turn": int(state.games[0].turn),
        "board": boards.to_text(board_of(state, 0)),
        "life": heroes["life"].tolist(),
        "gold": heroes["gold"].tolist(),
        "spawns": places(state, 0, heroes["spawn"]),
    }


def write(config: Config, state: State, contents: Mapping[str, Any], given: Collection[str]) -> State:
    status, heroes = state.games[0], state.heroes[0]
    board = _board(config, contents["board"])
    side, (x, y) = len(board.tiles), board.heroes[0]
    spawns = [(x, y), (x, side - 1 - y), (side - 1 - x, side - 1 - y), (side - 1 - x, y)]  # as in a map file
    if "spawns" in given:
        spawns = numbers("spawns", contents["spawns"], (HEROES, 2), 0, side - 1).tolist()
    for hero, (x, y) in enumerate(spawns):
        if board.tiles[y, x] != AIR:
            raise InputError(f"the spawn cell ({x}, {y}) of @{hero + 1} is not air: give other spawns")
        heroes[hero].spawn = cell_at(int(status.stride), x, y)

    status.side, state.tiles[0] = side, WALL
    tiles_of(state, 0)[:] = tiles = board.tiles
    status.turn = status.mines_changed = number("turn", contents["turn"], 0, config.turns - 1)
    status.mines = (tiles >= MINE).sum()
    heroes["cell"] = [cell_at(int(status.stride), x, y) for x, y in board.heroes]
    heroes["mines"] = heroes["mines_before"] = [(tiles == OWNED + hero).sum() for hero in range(HEROES)]
    heroes["life"] = numbers("life", contents["life"], (HEROES,), 1, MAX_LIFE)
    heroes["gold"] = numbers("gold", contents["gold"], (HEROES,), 0, MAX_GOLD)
    return state


def _board(config: Config, given: Any) -> Board:
    drawn = text("board", given, boards.MAX_BYTES)
    with naming("board"):
        board = boards.parse(drawn)
    side, largest = len(board.tiles), config.largest_size
    if side > largest or (config.board and side != largest):
        raise InputError(
            f"the board is {side} tiles wide, and the scenario's are {largest}: set its size or map"
        )
    if (mines := (board.tiles >= MINE).sum()) > config.most_mines:
        raise InputError(f"the board has {mines} mines, and the scenario has room for {config.most_mines}")
    return board
