import csv
import hashlib

import numpy as np

import envs
from envs.halite.config import Config
from envs.halite.referee import Referee
from envs.halite.rules.maps import side_for_seed
from tests.parity import halite


def generated(row):
    config = Config(**{key: int(row[key]) for key in ("width", "height", "players")})
    return halite.board(Referee(config, int(row["seed"])))


def test_game_matches_on_every_turn(halite_game):
    halite.replay(halite_game.name, halite.read(halite_game))


def test_map_table_matches(halite_map_table):
    rows = list(csv.DictReader(halite_map_table.read_text("utf-8-sig").splitlines()))
    assert rows
    for line, row in enumerate(rows, 2):
        board = generated(row)
        grid = np.array(board["halite"])
        ours = {
            "total": str(grid.sum()),
            "max": str(grid.max()),
            "shipyards": " ".join(f"{x}:{y}" for x, y in board["shipyards"]),
            "sha256": hashlib.sha256(grid.astype("<u2").tobytes()).hexdigest(),
        }
        if row["kind"] == "size_from_seed":
            ours["width"] = ours["height"] = str(side_for_seed(int(row["seed"])))
        halite.expect(f"{halite_map_table.name}, line {line}", ours, row)


def test_spelt_out_maps_match(halite_map_examples):
    for line, row in enumerate(halite.read(halite_map_examples), 1):
        halite.expect(f"{halite_map_examples.name}, line {line}", generated(row), row)


def test_solo_plays_the_papers_maps(halite_paper_maps):
    with np.load(halite_paper_maps) as file:
        maps, shipyards = file["halite"].tolist(), file["shipyard"].tolist()
    state = envs.batch("halite-solo", games=len(maps), seed=1).state
    for game, (grid, shipyard) in enumerate(zip(maps, shipyards, strict=True)):
        ship = state.ships[game, 0, 0]
        ours = {"halite": state.cells["halite"][game].tolist(), "shipyard": [ship.x, ship.y]}
        halite.expect(
            f"{halite_paper_maps.name}, seed {game + 1}", ours, {"halite": grid, "shipyard": shipyard}
        )
