import sys

import msgspec
import numpy as np
import pytest
import zstandard

import envs
from agents import loading
from eval import games
from eval.viewer import Playback, Replay, play_on, record
from eval.viewer import replay as replay_format

SOLO = envs.scenario("halite-solo")


def test_a_recorded_game_is_the_one_that_an_evaluation_plays(scenario, tmp_path):
    replay = record(scenario, ["random"], seed=5)
    outcomes = games.play(scenario, loading.load("random", scenario), [5])
    assert (replay.scores[0], replay.ranks[0]) == (outcomes.scores[0, 0], outcomes.ranks[0, 0])
    replay.save(tmp_path / "game.cgr")
    assert Replay.load(tmp_path / "game.cgr") == replay
    assert replay.scenario == scenario


def test_a_solo_game_is_under_a_kilobyte():
    assert len(record(SOLO, ["rule"]).encoded()) < 1000


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("vindinium", "@1    @4\n$-[][]$-\n$-[][]$-\n@2    @3\n"),
        ("ants", "rows 9\ncols 10\nplayers 2\nm ..0....1..\n" + "m ..........\n" * 8),
    ],
    ids=["vindinium", "ants"],
)
def test_a_replay_holds_its_map_and_never_reads_one(name, text, tmp_path):
    (path := tmp_path / "my.map").write_text(text)
    replay = record(envs.scenario(name, map=str(path), turns=8))
    with pytest.raises(envs.InputError, match=r"names the map 'my\.map', but does not hold it"):
        Playback.of(msgspec.structs.replace(replay, files={}))
    path.unlink()
    replay.save(tmp_path / "game.cgr")
    assert play_on(Replay.load(tmp_path / "game.cgr"), 4, "random").files == {"my.map": text}


def test_numbered_and_continuous_actions_mix(scenario, tmp_path):
    if not (controls := len(scenario.game.controls)) or scenario.seats < 2:
        pytest.skip("it has no continuous actions")

    class Steering:
        options, start = {}, lambda self, games: None

        def act(self, sight, rows):
            return np.sin((rows.dice % 1000)[:, None] + np.arange(controls))

    replay = record(scenario, [Steering(), *["random"] * (scenario.seats - 1)])
    assert replay.scores[0] == games.play(scenario, Steering(), [1], opponents="random").scores[0, 0]
    replay.save(tmp_path / "game.cgr")
    assert Replay.load(tmp_path / "game.cgr").controls == replay.controls != b""


def test_keyframes_pull_a_drifting_game_back(scenario):
    if not (every := scenario.game.keyframes):
        pytest.skip("its rules need no keyframes")
    scenario = scenario.replace(turns=every * 20)
    replay = record(scenario)
    assert len(replay.keyframes) > 1

    def first_positions(change):
        frames = {
            0: {name: change(np.frombuffer(floats)).tobytes() for name, floats in replay.keyframes[0].items()}
        }
        playback = Playback.of(msgspec.structs.replace(replay, keyframes=replay.keyframes | frames))
        return playback.finish().keyframes

    drifted = first_positions(lambda floats: np.where(floats % 1, floats * (1 + 1e-15), floats))
    assert drifted[0] != replay.keyframes[0]
    assert all(drifted[step] == replay.keyframes[step] for step in replay.keyframes if step)
    assert first_positions(lambda floats: floats + 1e9) == replay.keyframes


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"format": 2}, "has format 2, and this version reads format 1"),
        ({"seed": 8}, "records the scores as"),
        ({"seed": -1}, "not a contestgym replay"),
        ({"scores": [1]}, r"records the scores as \[1\]"),
        ({"checksum": "0"}, "records the checksum"),
        ({"steps": 5000}, "records the steps as 5000"),
        ({"actions": bytes(40)}, "actions run out in turn 11"),
        ({"actions": b"\x09\0\0\0" * 300}, "action 9 in row 0 is not from 0 to 4"),
        ({"actions": b"\xff" * 1200}, "action -1 in row 0"),
        ({"names": []}, "not all for 1 seats"),
        ({"game": "os:system"}, "expected key=value"),
        ({"game": "chess"}, "unknown scenario 'chess'"),
        ({"settings": {"width": 10**9}}, "width"),
    ],
    ids=lambda value: "" if isinstance(value, str) else next(iter(value)),
)
def test_a_changed_replay_is_refused(changes, cause, tmp_path):
    msgspec.structs.replace(record(SOLO, ["rule"]), **changes).save(tmp_path / "game.cgr")
    with pytest.raises(envs.InputError, match=rf"game\.cgr: .*{cause}"):
        Replay.load(tmp_path / "game.cgr")


def test_damaged_and_oversized_files_are_refused(tmp_path, monkeypatch):
    whole, path = record(SOLO, ["rule"]).encoded(), tmp_path / "game.cgr"
    flipped = whole[:200] + bytes([whole[200] ^ 1]) + whole[201:]
    for content in (b"", b"{}", whole[:-30], flipped, zstandard.compress(b"\x81\xa1x" + b"\x91" * 100_000)):
        path.write_bytes(content)
        with pytest.raises(envs.InputError, match=r"not a contestgym replay|damaged"):
            Replay.load(path)
    monkeypatch.setattr(replay_format, "MAX_BYTES", 2**20)
    path.write_bytes(zstandard.compress(bytes(2**22)))
    with pytest.raises(envs.InputError, match="too large"):
        Replay.load(path)


@pytest.mark.parametrize("source", ["this:s", "exec:touch marker", "no/such/run"])
def test_a_file_never_imports_or_runs_its_agents(source, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    replay = msgspec.structs.replace(record(envs.scenario("halite:turns=24")), agents=[source, "rule"])
    players = replay.load_players()
    Playback.of(replay, players).finish()
    assert [player.agent is None for player in players] == [True, False]
    assert "this" not in sys.modules and not list(tmp_path.iterdir())
