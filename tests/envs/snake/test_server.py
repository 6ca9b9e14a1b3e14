import json
import re
from concurrent.futures import ThreadPoolExecutor

import msgspec
import numpy as np
import pytest

import agents
import envs
from envs.core.match.agent_runner import AgentRunner
from envs.snake import protocol
from envs.snake.protocol import Data
from envs.snake.referee import Referee
from envs.snake.state import body, listed_slots
from envs.snake.tracker import Tracker
from eval import remote
from tests.envs.hosting import hosted
from tests.envs.wires import eventually

STILL = 3600  # seconds a tick
SMALL = "snake:width=8,height=6,walls=1,balance=12,players=1"


def ask(site, **query):
    status, text = site.get("/game/", **query)
    assert status == 200 and (not text or text.endswith("\n"))
    return [json.loads(line) for line in text.splitlines()]


def answer(site, **query):
    return ask(site, **query)[-1]["answer"]


def join(site, user):
    return {"user": user, "session": ask(site, user=user)[0]["session"]}


@pytest.fixture
def no_pause(monkeypatch):
    monkeypatch.setattr(protocol, "PAUSE_SECONDS", 0)


def test_joining_gets_the_originals_answers():
    with hosted("snake", tick=STILL) as site:
        assert site.ask("POST", "/game/?user=alpha") == (200, '{"answer":"Only GET method handled."}\n')
        assert answer(site) == "Request must contain user."
        assert answer(site, user="ab") == answer(site, user="é" * 9) == "Name must consist 3-16 char."
        for name in "a_b", "abé", "abc\n", "<b>":
            assert answer(site, user=name) == "Name must consist a-z, A-Z, 0-9 char."
        (welcome,) = ask(site, user="alpha")
        assert welcome["answer"] == "Hellow, alpha!" and re.fullmatch("[0-9a-f]{32}", welcome["session"])
        assert answer(site, user="alpha") == "Name is busy."


def test_data_has_the_originals_form_and_comes_no_faster_than_the_pause(monkeypatch):
    monkeypatch.setattr(protocol, "PAUSE_SECONDS", STILL)
    with hosted(SMALL, tick=STILL) as site:
        alpha = join(site, "alpha")
        complaint, reply = ask(site, **alpha, move="xyz")
        assert complaint == {"answer": 'You must enter: "l", "r", "u", "d", "/" or "_".'}
        area, (snake,) = np.array(reply["data"]["area"]), reply["data"]["snakes"]
        head = snake["body"][0]
        assert reply["answer"] == "Sent game data." and area.shape == (8, 6) and (area == -2).sum() == 25
        assert snake == {"num": 0, "body": [head] * 4, "energe": 10, "dead": False}
        assert np.argwhere(area == 2).tolist() == [[head["x"], head["y"]]] and (area == -1).any()
        assert ask(site, **alpha) == [{"answer": "Between request must be pause 10 ms."}]


def test_only_its_own_session_moves_a_players_snakes(no_pause):
    with hosted("snake:energy=10000,balance=8", tick=0.005) as site:
        alpha, beta = join(site, "alpha"), join(site, "beta")

        def snakes(player):
            return ask(site, **player)[0]["data"]["snakes"]

        for session in beta["session"], alpha["session"][:-1], "é":
            assert ask(site, user="alpha", session=session, move="/") == []
        ask(site, **beta, move="/")
        eventually(lambda: len(snakes(beta)) == 2)
        assert len(snakes(alpha)) == 1


@pytest.mark.parametrize(
    ("terms", "count", "refusal"),
    [
        ({}, 6, "Too many connection from one ip, log in later."),
        ({"max_per_address": 99}, 21, "Too many connection, log in later."),
    ],
)
def test_the_caps_turn_away_newcomers_and_not_those_who_play(terms, count, refusal):
    with hosted("snake", tick=STILL, **terms) as site:
        players = [join(site, f"bot{number}") for number in range(count)]
        assert answer(site, user="late") == refusal
        assert answer(site, **players[0]) == "Sent game data."


def test_a_silent_player_leaves_and_a_bot_takes_its_place():
    with hosted("snake", tick=0.005, patience=0.001) as site:
        alpha = join(site, "alpha")
        eventually(lambda: ask(site, **alpha, humanbot="true") == [])
        assert site.said[-1].startswith("alpha timed out")
        eventually(lambda: site.get("/")[1].split("</section>")[0].count(">rule<") == 2)
        assert join(site, "alpha") != alpha


def test_200_clients_play_when_the_caps_are_raised(no_pause):
    board = "snake:width=80,height=60,walls=300,balance=1000,energy=10000"
    with hosted(board, max_players=200, max_per_address=200) as site, ThreadPoolExecutor(20) as threads:
        players = list(threads.map(lambda number: join(site, f"bot{number}"), range(200)))
        list(threads.map(lambda player: ask(site, **player, move="/"), players))
        for player in reversed(players):
            eventually(lambda player=player: len(ask(site, **player)[0]["data"]["snakes"]) == 2)


@pytest.mark.parametrize(("name", "settings"), [("rule", {}), ("online", {}), ("random", {"balance": 500})])
def test_the_wire_tells_a_client_each_snake_and_which_it_is(name, settings):
    scenario = envs.scenario("snake", **settings)
    referee, tracker = Referee(scenario.config, 1), Tracker(scenario.replace(players=1).config)
    runners = [
        AgentRunner(scenario, agents.load(name, scenario), seat) for seat in range(2) if referee.join(seat)
    ]
    pairs = set()
    for _ in range(150):
        state = referee.state
        sent = protocol.Reply(protocol.SENT, data=Data(protocol.area(state), protocol.snakes(state, 0)))
        shown = tracker.show(protocol.decode(protocol.encode(sent)).data)
        assert (
            np.array_equal(shown.board, state.board)
            and shown.players[0, 0].score == state.players[0, 0].score
        )
        for slot, entry in zip(listed_slots(state, 0, 0), tracker.entries, strict=True):
            if not entry.snake.dead:
                snake, copy = state.snakes[0, 0, slot], shown.snakes[0, 0, entry.slot]
                assert (copy.cell, copy.energy, copy.id) == (snake.cell, snake.energy, entry.id)
                assert np.array_equal(body(shown, 0, copy), body(state, 0, snake))
                pairs.add((int(snake.id), entry.id, entry.slot))
        for seat, runner in enumerate(runners):
            rows, actions = runner.decide(state)
            state.snakes["command"][0, seat, rows.slot] = actions
        referee.tick()
    assert len(pairs) == len({pair[0] for pair in pairs}) == len({pair[1] for pair in pairs}) > 1


@pytest.mark.parametrize(
    ("area", "cells"),
    [
        ([[-2] * 3, [-2, 0, -2], [-2] * 3], [(0, 1)]),
        ([[-2] * 3, [-2, 0, -2], [-2] * 3], []),
        ([[-2] * 3, [-2, 0, 0], [-2] * 3], [(1, 1)]),
        ([[-2] * 3, [-2, 7, -2], [-2] * 3], [(1, 1)]),
        ([[-2] * 3, [-2] * 4, [-2] * 3], [(1, 1)]),
        ([[-2] * 4] * 4, [(1, 1)]),
    ],
)
def test_a_client_refuses_a_position_that_kernels_could_not_take(area, cells):
    config = envs.scenario("snake:width=3,height=3,walls=0,balance=0,players=1").config
    snake = protocol.Snake(0, [protocol.Cell(*cell) for cell in cells], 5, False)
    with pytest.raises(envs.InputError):
        Tracker(config).show(Data(msgspec.Raw(json.dumps(area).encode()), [snake]))


def test_our_agent_grows_on_a_server_with_another_board(no_pause, monkeypatch):
    monkeypatch.setattr("envs.snake.client.POLL_SECONDS", 0.004)
    lines = []
    with hosted("snake:width=20,height=50,walls=10,balance=300", bots="random", tick=0.02) as site:
        remote.play(envs.scenario("snake:turns=30"), "rule", site.url, name="ours", games=2, say=lines.append)
        with pytest.raises(envs.InputError, match="Name is busy"):
            remote.play(envs.scenario("snake"), "rule", site.url, name="ours")
    assert lines[1].endswith("after 60 ticks") and int(re.search(r"score (\d+)", lines[1])[1]) > 10


@pytest.mark.parametrize(
    ("settings", "cause"),
    [("energy=1", "cannot tell one tick"), ("energy=2,mortal=true", "2 of its games left")],
)
def test_a_client_says_when_it_cannot_play_its_games(settings, cause, no_pause, monkeypatch):
    monkeypatch.setattr("envs.snake.client.POLL_SECONDS", 0.004)
    spec = f"snake:balance=0,{settings}"
    with hosted(spec, bots="random", tick=0.02) as site, pytest.raises(envs.InputError, match=cause):
        remote.play(envs.scenario(spec), "rule", site.url, games=3)
