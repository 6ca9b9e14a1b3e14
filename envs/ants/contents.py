"""The contents of a position of Ants. `envs.core.game.Contents` describes each function."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from envs.ants import bits, fixed_map
from envs.ants.config import Config
from envs.ants.fixed_map import ANT, ANT_ON_HILL, HILL, LAND, FixedMap
from envs.ants.rules import opening, turn
from envs.ants.rules.draws import image
from envs.ants.state import ALIVE, FOOD, WATER, State, hills_of, new_state
from envs.core.errors import InputError, naming
from envs.core.kernel import Array, Compiled, kernel
from envs.core.kernel.arrays import copy_into
from envs.core.position.contents import number, numbers, text

MAX_AMOUNT = 1_000_000


def read(state: State) -> dict[str, Any]:
    boards = bits.unpacked(state.boards[0], state.cells.shape[2])
    glyphs = np.select([boards[WATER], boards[FOOD]], [fixed_map.WATER, fixed_map.FOOD], LAND).astype(
        np.uint8
    )
    for x, y, owner, razed in hills_of(state, 0)[["x", "y", "owner", "razed"]].tolist():
        glyphs[y, x] = glyphs[y, x] if razed else HILL + owner
    for owner, colony in enumerate(state.colonies[0]):
        ants = state.ants[0, owner, : colony.slots]
        y, x = (ants[axis][ants["status"] == ALIVE] for axis in "yx")
        glyphs[y, x] = np.where(glyphs[y, x] == HILL + owner, ANT_ON_HILL, ANT) + owner
    return {
        "turn": int(state.games[0].turn),
        "map": [row.tobytes().decode() for row in glyphs],
        "scores": state.players["score"][0].tolist(),
        "hives": state.players["hive"][0].tolist(),
    }


def write(config: Config, state: State, contents: Mapping[str, Any], given: Collection[str]) -> State:
    board, seats = _map(config, contents["map"], state.hills.shape[1]), (config.players,)
    owners = board.owners(ANT, ANT_ON_HILL)
    ants = np.bincount([*owners[owners >= 0], *(owner for *_, owner in board.hills)]).max()
    state = copy_into(new_state(config, 1, max(int(ants), state.ants.shape[2])), state)
    hills = sum(owner == 0 for *_, owner in board.hills)
    scores = numbers(
        "scores", contents["scores"] if "scores" in given else hills, seats, -MAX_AMOUNT, MAX_AMOUNT
    )
    hives = numbers("hives", contents["hives"], seats, 0, MAX_AMOUNT)
    _place(
        state, board.glyphs.copy(), number("turn", contents["turn"], 0, config.turn_limit - 1), scores, hives
    )
    return state


def _map(config: Config, given: Any, most_hills: int) -> FixedMap:
    rows = tuple(text("map", given, fixed_map.MAX_BYTES).split())
    if (shape := (len(rows), max(map(len, rows), default=0))) != config.shape:
        sizes = (f"{height} rows and {width} columns" for height, width in (shape, config.shape))
        raise InputError("the map has {}, and the scenario's has {}".format(*sizes))
    with naming("map"):
        board = FixedMap(rows, config.players)
    if not 0 < len(board.hills) <= most_hills:
        raise InputError(f"the map has {len(board.hills)} hills, and the scenario takes 1 to {most_hills}")
    return board


@Compiled
def _place(state: State, glyphs: Array, turns: int, scores: Array, hives: Array) -> None:
    """New food follows a symmetry of the water, if the scenario has one that fits."""
    status, choices = state.games[0], state.symmetries.shape[1]
    for offset in range(choices):
        if _keeps_water(state.symmetries[0, (status.symmetry + offset) % choices], glyphs):
            status.symmetry = (status.symmetry + offset) % choices
            break
    opening.stage(state, 0, glyphs)
    status.turn = turns
    for player, owner in enumerate(state.players[0]):
        owner.score, owner.hive, owner.last_turn = scores[player], hives[player], turns
    turn.conclude(state, 0)


@kernel
def _keeps_water(group: Array, glyphs: Array) -> bool:
    (rows, columns), cells = glyphs.shape, glyphs.flat
    for placement in group:
        for cell in range(rows * columns):
            if cells[cell] == fixed_map.WATER != cells[image(placement, cell, rows, columns)]:
                return False
    return True
