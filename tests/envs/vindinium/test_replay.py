import gzip
import json
import re

import msgspec
import numpy as np
import pytest

import agents
import envs
from envs.core.recording import NO_ORDER
from envs.vindinium import export, protocol, replay
from eval.conformance.random_play import legal
from tests import ROOT
from tests.parity import vindinium
from tests.parity.halite import read
from train import imitate, recipes
from train.config import ImitateConfig

TRACES = sorted((ROOT / "tests" / "parity" / "sample" / "vindinium").glob("0[456]*.gz"))
NAMES = ["ann", "<b>\nbob", "cy", "dee"]


def stream(seed=1, bot=None, **settings):
    batch = envs.batch("vindinium", seed=seed, autoreset=False, **({"turns": 42, "size": 10} | settings))

    def states():
        yield batch.state
        while len(batch.rows):
            batch.step(bot.act(batch.sight, batch.rows) if bot else legal(batch.rows))
            yield batch.state

    return batch.scenario.game.export.write(batch.scenario.config, seed, NAMES, states()).decode(), batch


def recording(tmp_path, text):
    (path := tmp_path / "game.events").write_bytes(text.encode())
    return replay.read(path)


@pytest.mark.parametrize("rounds", [False, True])
def test_a_game_is_written_move_by_move_and_read_back(tmp_path, rounds):
    text, batch = stream(turns=402, rounds=rounds)
    events = [json.loads(event.removeprefix("data: ")) for event in text.split("\n\n")[:-1]]
    assert [event["turn"] for event in events] == list(range(1, 403))
    assert list(events[0]) == ["id", "turn", "maxTurns", "heroes", "board", "finished"]
    assert list(events[0]["heroes"][0]) == [
        "id",
        "name",
        "pos",
        "lastDir",
        "life",
        "gold",
        "mineCount",
        "spawnPos",
        "crashed",
    ]
    assert "lastDir" not in events[0]["heroes"][1]
    read_back = recording(tmp_path, text)
    assert read_back.names == NAMES and read_back.scores == batch.finished.scores[0].tolist()
    assert read_back.ranks == batch.finished.ranks[0].tolist()
    assert [turn.sight.games[0].turn for turn in read_back.turns()] == list(range(1, 402))
    assert len(list(read_back.states())) == 402


@pytest.mark.parametrize("trace", TRACES, ids=lambda path: path.name)
def test_the_originals_games_read_back_with_their_crashes_and_odd_maps(tmp_path, trace):
    header, *moves, _ = read(trace)
    referee, events, orders = vindinium.start(header), [], []
    for move in moves:
        command, hero = move["commands"]["dir"], referee.mover
        referee.play(command)
        orders.append(NO_ORDER if referee.crashed[hero] else protocol.direction_of(command))
        events.append(export.event(protocol.from_state(referee.state, 0, "id", [protocol.Player("x")] * 4)))
    turns = recording(tmp_path, b"".join(events).decode()).turns()
    assert [turn.orders.max() for turn in turns] == orders[1:]


def test_a_stream_is_the_same_however_it_was_saved(tmp_path):
    text = stream()[0]
    digest, first = recording(tmp_path, text).digest, text.partition("\n")[0]
    for saved in (
        "\ufeff" + text.replace("\n", "\r\n"),
        f": comment\n\n{first}\n\n{text}\n",
        text.replace(": {", ":{"),
    ):
        assert recording(tmp_path, saved).digest == digest
    (packed := tmp_path / "game.events.gz").write_bytes(gzip.compress(text.encode()))
    assert replay.read(packed).digest == digest


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: "", "no line begins with 'data:'"),
        (lambda text: text[:-50], "line 83: truncated or damaged"),
        (lambda text: text[: text.rindex("data:")], "stops after move 41"),
        (lambda text: "data: [1]", "line 1: not a Vindinium game"),
        (lambda text: "data: " + '{"a":' * 100_000, "line 1: truncated or damaged"),
        (
            lambda text: text.replace('"size":10', '"size":11'),
            "line 1: a board of size 11 has 242 characters",
        ),
        (
            lambda text: re.sub(r'"x":\d+', '"x":10', text),
            "line 1: hero 1 or its spawn cell is off the board",
        ),
        (lambda text: text.replace('"life":97', '"life":96'), "life as 96, but the move leads to 97"),
        (lambda text: text.replace('"turn":7,', '"turn":8,'), "line 13: it records turn as 8"),
        (lambda text: text + text, "it goes on after the end"),
    ],
)
def test_a_damaged_stream_is_refused_in_one_line(tmp_path, damage, message):
    with pytest.raises(envs.InputError, match=f"game.events: .*{re.escape(message)}") as error:
        list(recording(tmp_path, damage(stream()[0])).turns())
    assert "\n" not in str(error.value)


def test_a_position_survives_the_wire():
    batch = stream(turns=202)[1]
    players = [protocol.Player("ann", "u1", 1200)] * 4
    message = protocol.from_state(batch.state, 0, "id", players)
    decoded = protocol.decode(msgspec.json.encode(message), protocol.GameMessage)
    assert protocol.from_state(protocol.to_state(decoded), 0, "id", players) == message


def test_imitation_learns_a_players_moves_from_turned_copies(tmp_path, one_torch_thread):
    bot = agents.load("rule", envs.scenario("vindinium"))
    bot.start(1)
    for seed in range(4):
        (tmp_path / f"{seed}.events").write_text(stream(1_000_000 + seed, bot, turns=600, size=16)[0])
    settings = {"steps": 60_000, "batch_size": 256, "validations": 1, "validation_games": 4, "final_games": 0}
    config = recipes.configure(
        ImitateConfig,
        env="vindinium",
        replays=tmp_path,
        player="ann",
        out=tmp_path / "run",
        quiet=True,
        **settings,
    )
    assert config.symmetry == "augment"
    batch = envs.batch("vindinium", 64, seed=500_000)
    clone, agreed = agents.load(str(imitate.train(config)), batch.scenario), []
    bot.start(64)
    for _ in range(100):
        actions = bot.act(batch.sight, batch.rows)
        agreed.append(actions == clone.act(batch.sight, batch.rows))
        batch.step(actions)
    assert np.mean(agreed) > 0.6
