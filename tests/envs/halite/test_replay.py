import json

import numpy as np
import pytest
import zstandard

import envs
from envs.core.errors import InputError
from envs.core.recording import NO_ORDER
from envs.halite import replay
from envs.halite.replay import read, read_json
from envs.halite.state import AFLOAT, CONSTRUCT, STAY
from tests import ROOT

SAMPLE = ROOT / "tests/parity" / "sample" / "halite" / "replays"
MELEE = SAMPLE / "037-melee-4p.hlt"


@pytest.fixture
def game():
    return json.loads(read_json(MELEE))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "game.hlt"


def played(path, content):
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return list(read(path).turns())


def refusal(path, content):
    with pytest.raises(InputError) as caught:
        played(path, content)
    message = str(caught.value)
    assert message.startswith(f"{path}: ")
    assert "\n" not in message
    return message


def test_turns_hold_what_each_player_sent_by_slot(game):
    turns, kinds = list(read(MELEE).turns()), set()
    for turn, frame in zip(turns, game["full_frames"][1:-1], strict=True):
        ships = turn.sight.ships[0]
        assert ((turn.orders != NO_ORDER) == (ships["status"] == AFLOAT)).all()
        for owner, moves in frame["moves"].items():
            fleet = zip(ships[int(owner)]["id"], turn.orders[int(owner)], strict=True)
            assert {id: order for id, order in fleet if order not in (NO_ORDER, STAY)} == {
                move["id"]: "nsewoc".index(move.get("direction", "c"))
                for move in moves
                if "id" in move and move.get("direction") != "o"
            }
            assert turn.spawns[int(owner)] == ({"type": "g"} in moves)
        kinds.update(turn.orders.ravel().tolist())
    assert kinds == {NO_ORDER, *range(CONSTRUCT + 1)}


def test_a_sight_shows_no_orders():
    for turn in read(MELEE).turns():
        ships = turn.sight.ships
        assert (ships["order"][ships["status"] == AFLOAT] == STAY).all()
        assert not turn.sight.players["spawns"].any()


def test_new_ships_are_numbered_as_the_spawn_events_say(game, path):
    for frame in game["full_frames"]:
        for entry in [*frame["events"], *(move for moves in frame["moves"].values() for move in moves)]:
            if entry.get("id") in (0, 1):
                entry["id"] = 1 - entry["id"]
    ids, original = played(path, game)[1].sight.ships["id"], list(read(MELEE).turns())[1].sight.ships["id"]
    assert ids[0, :, 0].tolist() == [{0: 1, 1: 0}.get(id, id) for id in original[0, :, 0]]
    assert (ids != original).any()


def test_a_player_without_a_list_of_moves_is_terminated(path):
    game = json.loads(read_json(SAMPLE / "001-benchmark.hlt"))
    last = game["full_frames"][5]
    del game["full_frames"][7:], last["moves"]["0"]
    last["energy"]["0"] = 0
    game["game_statistics"]["player_statistics"] = [
        {"player_id": 0, "rank": 2, "final_production": 0},
        {"player_id": 1, "rank": 1, "final_production": 5000},
    ]
    before, fault = played(path, game)[-2:]
    assert before.orders[0, 0] != NO_ORDER
    assert (fault.orders == NO_ORDER).all()


def test_plain_json_with_a_bom_and_crlf_reads_like_zstd(game, path):
    text = "\ufeff\r\n" + json.dumps(game, indent=1).replace("\n", "\r\n")
    for plain, packed in zip(played(path, text.encode()), read(MELEE).turns(), strict=True):
        assert np.array_equal(plain.orders, packed.orders)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "it is empty"),
        (b"PK\x03\x04", "not a Halite III replay"),
        (b'{"version": 31, "num_players": 2}', "not a Halite III replay.*REPLAY_FILE_VERSION"),
        (b'{"REPLAY_FILE_VERSION": 2}', "version is 2"),
        (b'{"x":' + b"[" * 100_000, "damaged"),
        (zstandard.compress(b"a poem"), "not a Halite III replay"),
        (MELEE.read_bytes()[:5000], "truncated"),
        (MELEE.read_bytes()[:20] + b"\xff" * 15_000, "damaged"),
        (read_json(MELEE)[:5000], "truncated"),
    ],
    ids=lambda value: value if isinstance(value, str) else "file",
)
def test_a_truncated_or_foreign_file_is_named_with_the_cause(path, content, cause):
    with pytest.raises(InputError, match=rf"game\.hlt: .*{cause}"):
        played(path, content)


def test_the_size_limit_counts_decompressed_bytes(game, path, monkeypatch):
    monkeypatch.setattr(replay, "MAX_BYTES", 100_000)
    assert "too large" in refusal(path, MELEE.read_bytes())
    assert "too large" in refusal(path, game)


@pytest.mark.parametrize(
    ("keys", "value", "cause"),
    [
        (("full_frames", 9, "energy", "2"), -7, "banks after turn 9"),
        (("full_frames", 1, "events"), [], "turn 1 has new ships"),
        (("full_frames", 2, "moves", "0"), [{"type": "m", "id": 999, "direction": "n"}], "turn 2"),
        (("full_frames", 2, "moves", "0"), [{"type": "g"}, {"type": "g"}], "turn 2"),
        (("full_frames", 2, "moves", "0"), [{"type": "m", "id": 0, "direction": "x"}], "direction"),
        (("full_frames", slice(10, None)), [], "stops after turn 8"),
        (("GAME_CONSTANTS", "MAX_TURNS"), 5, "goes on after turn 5"),
        (("GAME_CONSTANTS", "EXTRACT_RATIO"), 0, "extract_ratio=0"),
        (("GAME_CONSTANTS", "CAPTURE_ENABLED"), True, "CAPTURE_ENABLED"),
        (("game_statistics", "player_statistics", 0, "rank"), 9, "ranks"),
        (("game_statistics", "player_statistics", 0, "final_production"), 1, "scores"),
        (("players", 1, "player_id"), 0, "not numbered"),
        (("players", 1, "factory_location", "x"), 10**12, "cannot have a structure"),
        (("production_map", "grid", 0), [], "rows of"),
        (("production_map", "grid", 0, 0, "energy"), 2**40, "energy"),
        (("production_map", "width"), 100_000, "width"),
        (("map_generator_seed",), -1, "seed"),
    ],
)
def test_an_inconsistent_replay_is_refused(game, path, keys, value, cause):
    part = game
    for key in keys[:-1]:
        part = part[key]
    part[keys[-1]] = value
    assert cause in refusal(path, game)


def test_a_folder_gives_the_replays_in_it_and_below(tmp_path):
    replays = envs.scenario("halite-solo").game.replays
    with pytest.raises(InputError, match=r"holds no \.hlt files"):
        replays.files(tmp_path)
    with pytest.raises(InputError, match="no such replay"):
        replays.files(tmp_path / "absent")
    (tmp_path / "more").mkdir()
    for name in ("b.hlt", "c.hlt.gz", "d.hlt.zst", "more/a.HLT", "._b.hlt", "index.csv"):
        (tmp_path / name).touch()
    assert [file.name for file in replays.files(tmp_path)] == ["b.hlt", "c.hlt.gz", "d.hlt.zst", "a.HLT"]
