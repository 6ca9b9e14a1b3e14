import msgspec
import numpy as np

from envs.halite.replay import read, read_json
from envs.halite.state import AFLOAT


class Ship(msgspec.Struct):
    x: int
    y: int
    energy: int


class Cell(msgspec.Struct):
    x: int
    y: int
    production: int


class Frame(msgspec.Struct):
    entities: dict[int, dict[int, Ship]]
    cells: list[Cell]


class File(msgspec.Struct):
    production_map: dict
    full_frames: list[Frame]


def test_replay_leads_to_its_recorded_ships_cells_banks_and_ranks(halite_replay):
    """`turns` itself checks the banks, scores and ranks. Ships and cells it never reads."""
    file = msgspec.json.decode(read_json(halite_replay), type=File)
    halite = np.array([[cell["energy"] for cell in row] for row in file.production_map["grid"]])
    for turn, frame in zip(read(halite_replay).turns(), file.full_frames[1:-1], strict=True):
        where = f"{halite_replay.name}, before turn {turn.sight.games[0].turn + 1}"
        assert (turn.sight.cells["halite"][0] == halite).all(), where
        for owner, fleet in enumerate(turn.sight.ships[0]):
            ours = fleet[fleet["status"] == AFLOAT][["id", "x", "y", "cargo"]].tolist()
            recorded = frame.entities.get(owner, {}).items()
            assert set(ours) == {(id, ship.x, ship.y, ship.energy) for id, ship in recorded}, where
        for cell in frame.cells:
            halite[cell.y, cell.x] = cell.production
