import gzip
import json

import numpy as np
import pytest

from envs import InputError
from envs.core import hosting
from envs.snake import hosted_game, render, replay
from envs.snake.config import Config
from envs.snake.hosted_game import Parts
from envs.snake.referee import Referee


def played(ticks):
    """Yield the states of a game in which two players steer and split at random."""
    referee, random = Referee(Config(start_length=12), 7), np.random.default_rng(0)
    referee.join(0), referee.join(1)
    for _ in range(ticks):
        yield referee.state
        for seat in 0, 1:
            referee.command(seat, random.choice(list("lrudlrud/"), 20))
        referee.tick()


def drawing(state):
    scene = render.scene(state, 0)
    return [marks.table().tolist() for marks in scene.marks], scene.ground.tolist(), scene.players


@pytest.fixture(scope="module")
def recorded():
    parts, drawings = Parts(), []
    for state in played(60):
        parts.add(state, ["a", "b"])
        drawings.append(drawing(state))
    return b"".join(parts.by_name[parts.newest].replay()), drawings


def test_a_replay_draws_what_was_played_and_holds_nothing_else(recorded, tmp_path):
    (path := tmp_path / "game.snake.gz").write_bytes(recorded[0])
    assert list(map(drawing, replay.read(path).states())) == recorded[1]
    header, *positions = map(json.loads, gzip.decompress(recorded[0]).splitlines())
    assert {*header, *positions[-1]} == {"format", "width", "height", "names", "tick", "board", "snakes"}
    assert len(positions[-1]["snakes"]) > 2


def test_a_replay_saved_on_windows_is_the_same_game(recorded, tmp_path):
    text = gzip.decompress(recorded[0]).replace(b"\n", b"\r\n \r\n")
    (path := tmp_path / "game.snake").write_bytes(b"\xef\xbb\xbf" + text)
    assert list(map(drawing, replay.read(path).states())) == recorded[1]


@pytest.mark.parametrize(
    ("line", "change", "cause"),
    [
        (0, {"format": 2}, "format"),
        (0, {"names": []}, "names"),
        (0, {"width": 41}, "its board is not"),
        (1, {"board": "x" * 1200}, "line 2: its board is not"),
        (1, {"snakes": [[2, 0, 0, [50]]]}, "do not fit"),
        (1, {"snakes": [[0, 2**22, 0, [50]]]}, "do not fit"),
        (1, {"snakes": [[0, 0, 0, [1200]]]}, "do not fit"),
        (1, {"snakes": [[0, 0, 0, []]]}, "not a Snake Master position"),
    ],
)
def test_a_damaged_replay_is_refused(recorded, tmp_path, line, change, cause):
    lines = list(map(json.loads, gzip.decompress(recorded[0]).splitlines()[:3]))
    lines[line] |= change
    (path := tmp_path / "game.snake").write_text("\n".join(map(json.dumps, lines)))
    with pytest.raises(InputError, match=cause):
        list(replay.read(path).states())


@pytest.mark.parametrize(
    ("limit", "value", "kept"), [("MAX_KEPT_GAMES", 2, [10, 13, 18]), ("MAX_KEPT_BYTES", 1, [13, 18])]
)
def test_a_part_ends_when_it_is_full_or_its_players_change_and_old_ones_are_forgotten(
    monkeypatch, limit, value, kept
):
    monkeypatch.setattr(hosted_game, "MAX_TICKS", 5)
    monkeypatch.setattr(hosting, limit, value)
    parts = Parts()
    for tick, state in enumerate(played(20)):
        parts.add(state, ["a", "b" if tick < 13 else "c"])
    assert list(parts.by_name) == [f"from-tick-{tick}" for tick in kept]
