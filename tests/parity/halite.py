"""Replays a trace of the official Halite engine and compares everything that decides the game."""

import gzip
import json

import numpy as np

from envs.halite.config import Config
from envs.halite.protocol import settings_from_constants
from envs.halite.referee import Referee
from envs.halite.rules.maps import side_for_seed
from envs.halite.state import AFLOAT, SUNK


def read(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
        return [json.loads(line) for line in file if line.strip()]


def expect(where, ours, recorded):
    for field, value in ours.items():
        if value != recorded[field]:
            raise AssertionError(f"{where}, field {field!r}: {difference(value, recorded[field])}")


def difference(ours, theirs, index=""):
    if isinstance(ours, list) and isinstance(theirs, list) and len(ours) == len(theirs):
        at = next(at for at in range(len(ours)) if ours[at] != theirs[at])
        return difference(ours[at], theirs[at], f"{index}[{at}]")
    return f"{index} the trace has {theirs}, our engine {ours}".strip()


def board(referee):
    players = referee.state.players[0]
    return {
        "halite": referee.state.cells["halite"][0].tolist(),
        "shipyards": [[int(player.x), int(player.y)] for player in players],
    }


def ships(state, status):
    return sorted(
        [int(ship.id), owner, int(ship.x), int(ship.y), int(ship.cargo), int(ship.inspired)]
        for owner, fleet in enumerate(state.ships[0])
        for ship in fleet[fleet["status"] == status]
    )


def position(referee):
    state = referee.state
    game, players, cells = state.games[0], state.players[0], state.cells[0]
    return {
        "turn": int(game.turn),
        "finished": bool(game.finished),
        **{field: players[field].tolist() for field in ("bank", "deposited", "terminated")},
        "ships": ships(state, AFLOAT),
        "dropoffs": [
            [index, int(cells[y, x].owner), x, y]
            for index, (x, y) in enumerate(state.dropoffs[0, : game.dropoffs].tolist())
        ],
    }


def events(referee):
    state = referee.state
    touched = sorted({(y, x) for x, y in state.touched[0, : state.games[0].touched].tolist()})
    wrecks = {}
    for ship, _, x, y, *_ in ships(state, SUNK):
        wrecks.setdefault((x, y), []).append(ship)
    return {
        "cells": [[x, y, int(state.cells[0, y, x].halite)] for y, x in touched],
        "wrecks": sorted([x, y, ids] for (x, y), ids in wrecks.items()),
    }


def start(name, header):
    config, state, origin = header["config"], header["state"], header["config"]["origin"]
    settings = settings_from_constants(config["constants"])
    settings |= {key: config[key] for key in ("width", "height", "players")}
    if origin["kind"] == "generator":
        settings |= {"map_players": origin["players"], "turns": origin["turn_limit"]}
        if origin["size_from_seed"]:
            side = side_for_seed(config["seed"])
            expect(f"{name}, set-up", {"width": side, "height": side}, config)
    referee = Referee(Config(**settings), config["seed"])
    if origin["kind"] == "staged":
        fleet, dropoffs = [ship[1:5] for ship in state["ships"]], [place[1:] for place in state["dropoffs"]]
        referee.stage(np.array(state["halite"]), config["shipyards"], state["bank"], fleet, dropoffs)
    limit = referee.config.turn_limit
    expect(f"{name}, set-up", {"max_turns": limit, "MAX_TURNS": limit}, config | config["constants"])
    expect(f"{name}, turn 0", board(referee) | position(referee), config | state)
    return referee


def replay(name, lines):
    header, *turns, last = lines
    referee = start(name, header)
    last_cells = []
    for number, turn in enumerate(turns, 1):
        where = f"{name}, turn {number}"
        referee.play(turn["commands"])
        ours = position(referee) | events(referee)
        if all(ours["terminated"]) and turn["state"]["cells"] == last_cells:
            # Quirk: when all remaining players fail on the wire, the engine repeats its last list of cells.
            ours["cells"] = last_cells
        expect(where, ours, turn["state"])
        last_cells = ours["cells"]

    players = referee.state.players[0]
    scores, ranks = map(list, zip(*referee.standings(), strict=True))
    assert referee.finished, f"{name}, turn {len(turns)}, field 'finished': the trace ends, our game goes on"
    result = {
        "turns": len(turns),
        "scores": scores,
        "ranks": ranks,
        "last_turn_alive": players["last_turn_alive"].tolist(),
        "random_id": players["tie_break"].tolist(),
        "halite": board(referee)["halite"],
    }
    expect(f"{name}, result after turn {len(turns)}", result, last["result"])
