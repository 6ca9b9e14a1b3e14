import gzip
import json

import pytest

import agents
import envs
from envs.ants import render
from envs.ants.replay import read
from envs.core.recording import NO_ORDER

NAMES = ["one", "<two>", "three"]


@pytest.fixture(scope="module")
def game():
    """A written replay, and the positions that it was written from."""
    batch = envs.batch("ants:players=3,rows=24,cols=30,hills=2,turns=60", seed=5, autoreset=False)
    bot, positions = agents.load("greedy", batch.scenario), []
    bot.start(1)

    def states():
        while True:
            positions.append(render.map_rows(batch.state, 0))
            yield batch.state
            if not len(batch.rows):
                return
            batch.step(bot.act(batch.sight, batch.rows))

    text = batch.scenario.game.export.write(batch.scenario.config, 5, NAMES, states())
    return text, positions, batch.finished


def saved(tmp_path, content):
    (path := tmp_path / "game.replay").write_bytes(content)
    return path


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda text: b"\xef\xbb\xbf" + text + b"\r\n"])
def test_a_written_replay_plays_again_to_the_same_positions(game, tmp_path, pack):
    text, positions, finished = game
    replay = read(saved(tmp_path, pack(text)))
    assert [render.map_rows(state, 0) for state in replay.states()] == positions
    assert (replay.names, replay.scores, replay.ranks) == (
        NAMES,
        *(a[0].tolist() for a in (finished.scores, finished.ranks)),
    )
    assert replay.scores != [2, 2, 2]


def test_turns_give_every_living_ants_order(game, tmp_path):
    turns = list(read(saved(tmp_path, game[0])).turns())
    assert len(turns) == len(game[1]) - 1
    assert all((turn.orders != NO_ORDER).sum() == turn.sight.colonies["ants"].sum() for turn in turns)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: data.update(revision=2), "revision 2"),
        (lambda data: data.update(players=2), "belongs to none"),
        (lambda data: data.update(attackradius2=10**6), "attackradius2"),
        (lambda data: data["ants"][0].__setitem__(0, 150), "no land"),
        (lambda data: data["ants"][0].__setitem__(5, "x"), "not an Ants replay"),
        (lambda data: data["ants"].pop(), "living ants after turn"),
        (lambda data: data["scores"][0].__setitem__(3, 9), "scores after turn 3"),
        (lambda data: data["map"]["data"].__setitem__(4, "."), "row 4"),
    ],
)
def test_an_inconsistent_replay_is_refused(game, tmp_path, change, message):
    content = json.loads(game[0])
    change(content["replaydata"])
    with pytest.raises(envs.InputError, match=f"game.replay: .*{message}"):
        list(read(saved(tmp_path, json.dumps(content).encode())).states())


@pytest.mark.parametrize(
    "content", [b"", b"[]", b'{"challenge": "tron"}', gzip.compress(b"{}" * 99)[:-9], b"\xff"]
)
def test_a_foreign_or_damaged_file_is_refused(tmp_path, content):
    with pytest.raises(envs.InputError, match=r"game\.replay"):
        read(saved(tmp_path, content))
