"""The contents of a position of `halite`. `envs.core.game.Contents` describes each function."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from envs.core.kernel import Compiled
from envs.core.position.contents import check_apart, number, numbers, table
from envs.halite.config import Config
from envs.halite.rules import ending, inspiration, opening
from envs.halite.state import AFLOAT, FREE, STAY, State, afloat, with_slots

MAX_HALITE, MAX_BANK = 30_000, 1_000_000_000

_inspire = Compiled(inspiration.inspire)


def read(state: State) -> dict[str, Any]:
    players, owners = state.players[0], state.cells["owner"][0]
    return {
        "turn": int(state.games[0].turn),
        "halite": state.cells["halite"][0].copy(),
        "banks": players["bank"].tolist(),
        "shipyards": players[["x", "y"]].tolist(),
        "dropoffs": [
            (int(owners[y, x]), x, y) for x, y in state.dropoffs[0, : state.games[0].dropoffs].tolist()
        ],
        "ships": [
            (owner, *ship)
            for owner in range(len(players))
            for ship in afloat(state, 0, owner)[["x", "y", "cargo"]].tolist()
        ],
    }


def write(config: Config, state: State, contents: Mapping[str, Any], given: Collection[str]) -> State:
    seats, area = config.players, config.width * config.height
    place = {"player": (0, seats - 1), "x": (0, config.width - 1), "y": (0, config.height - 1)}
    halite = numbers("halite", contents["halite"], (config.height, config.width), 0, MAX_HALITE)
    shipyards = numbers("shipyards", contents["shipyards"], (seats, 2), 0, max(config.width, config.height))
    shipyards = table("shipyards", shipyards, {name: place[name] for name in "xy"}, seats)
    dropoffs = table("dropoffs", contents["dropoffs"], place, area)
    ships = table("ships", contents["ships"], place | {"cargo": (0, config.max_cargo)}, area, optional=1)
    check_apart("structures", structures := np.concatenate([shipyards, dropoffs[:, 1:]]))
    check_apart("ships", ships[:, 1:3])
    counts = np.bincount(ships[:, 0], minlength=seats)
    state = with_slots(state, config, max(counts.max(), -(-(len(ships) + len(dropoffs)) // seats)))

    status, players, cells = state.games[0], state.players[0], state.cells[0]
    halite[structures[:, 1], structures[:, 0]] = 0
    opening.set_map(state, halite, shipyards.tolist())
    cells["owner"][dropoffs[:, 2], dropoffs[:, 1]] = dropoffs[:, 0]
    state.dropoffs["x"][0, : len(dropoffs)], state.dropoffs["y"][0, : len(dropoffs)] = dropoffs[:, 1:].T
    cells["ships"], state.ships["status"] = 0, FREE
    cells["ships"][ships[:, 2], ships[:, 1]] = 1
    cells["ship_owner"][ships[:, 2], ships[:, 1]] = ships[:, 0]
    for owner, count in enumerate(counts):
        fleet, ids = state.ships[0, owner, :count], np.flatnonzero(ships[:, 0] == owner)
        fleet["id"], fleet["status"], fleet["order"], fleet["busy"] = ids, AFLOAT, STAY, False
        fleet["x"], fleet["y"], fleet["cargo"] = ships[ids, 1:].T
    players["ships"] = players["slots"] = counts
    players["bank"] = numbers("banks", contents["banks"], (seats,), 0, MAX_BANK)
    status.turn = number("turn", contents["turn"], 0, config.turn_limit - 1)
    status.halite, status.dropoffs, status.touched = halite.sum(), len(dropoffs), 0
    status.ships = status.next_ship = len(ships)
    for turn in 0, status.turn:  # these banks take the place of all earlier ones in a tie
        ending.record_scores(state, 0, turn)
    _inspire(state, 0)
    return state
