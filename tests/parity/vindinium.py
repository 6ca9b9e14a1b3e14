"""Replays a trace of the original Vindinium engine and compares the whole state after every move."""

import numpy as np

from envs.vindinium import boards, protocol
from envs.vindinium.boards import AIR, MINE, TAVERN, WALL
from envs.vindinium.referee import Referee
from envs.vindinium.rules import turn
from envs.vindinium.state import NO_DIRECTION, places, tiles_of
from tests.parity.halite import expect

TILES = {".": AIR, "#": WALL, "T": TAVERN, "M": MINE}
CONSTANTS = ("max_life", "beer_life", "beer_cost", "mine_damage", "attack_damage", "thirst")


def rows_of(tiles):
    return ["".join(".#TM"[min(tile, MINE)] for tile in row) for row in tiles.tolist()]


def start(header):
    """A text map goes through our parser. Any other opening is loaded as the wire would send it."""
    config, state = header["config"], header["state"]
    if config["origin"]["kind"] == "text":
        board = boards.parse(config["origin"]["text"])
        return Referee.from_board(board, config["max_turns"], training=config["training"])
    heroes = tuple(
        protocol.Hero(
            id=index + 1,
            name="",
            pos=protocol.Point(*hero["pos"]),
            spawn_pos=protocol.Point(*spawn),
            **{key: hero[key] for key in ("life", "gold", "mine_count", "last_dir", "crashed")},
        )
        for index, (hero, spawn) in enumerate(zip(state["heroes"], config["spawns"], strict=True))
    )
    tiles = np.array([[TILES[tile] for tile in row] for row in state["board"]], np.uint8)
    for row, column, owner in state["mines"]:
        tiles[row, column] = MINE + owner
    board = protocol.BoardMessage(config["size"], boards.to_line(boards.Board(tiles, [])))
    game = protocol.GameMessage("", state["turn"], config["max_turns"], heroes, board, state["finished"])
    return Referee.from_message(game, training=config["training"])


def position(referee, before):
    heroes, tiles = referee.state.heroes[0], tiles_of(referee.state, 0)
    columns = (heroes[name].tolist() for name in ("life", "gold", "mines", "last_direction", "crashed"))
    return {
        "turn": referee.turn,
        "finished": referee.finished,
        "heroes": [
            {
                "pos": [y, x],
                "life": life,
                "gold": gold,
                "mine_count": mines,
                "last_dir": None if direction == NO_DIRECTION else protocol.DIRECTIONS[direction],
                "crashed": crashed,
            }
            for (x, y), life, gold, mines, direction, crashed in zip(
                places(referee.state, 0, heroes["cell"]), *columns, strict=True
            )
        ],
        "mines": [[y, x, int(tiles[y, x]) - MINE] for y, x in np.argwhere(tiles != before).tolist()],
    }


def replay(name, lines):
    header, *moves, last = lines
    referee, config = start(header), header["config"]
    tiles = tiles_of(referee.state, 0)
    spawns = [[y, x] for x, y in places(referee.state, 0, referee.state.heroes["spawn"][0])]
    expect(name, {key: getattr(turn, key.upper()) for key in CONSTANTS} | {"spawns": spawns}, config)
    opening = position(referee, np.where(tiles >= MINE, AIR, tiles)) | {"board": rows_of(tiles)}
    expect(f"{name}, line 1", opening, header["state"])
    for line, move in enumerate(moves, 2):
        expect(f"{name}, line {line}", {"hero": referee.mover + 1}, move["commands"])
        before = tiles.copy()
        referee.play(move["commands"]["dir"])
        expect(f"{name}, line {line}", position(referee, before), move["state"])
    scores, ranks = map(list, zip(*referee.standings(), strict=True))
    result = {
        "scores": scores,
        "ranks": ranks,
        "winner": ranks.index(1) + 1 if ranks.count(1) == 1 else None,
        "reason": "crashed"
        if moves[-1]["state"]["turn"] < len(moves) + header["state"]["turn"]
        else "turn_limit",
        "turns": referee.turn,
    }
    assert referee.finished
    expect(f"{name}, result", result, last["result"])
