"""What all servers share. Each HTTP protocol's own tests are with its game's."""

import asyncio
import json
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, suppress
from urllib.request import urlretrieve

import pytest

import agents
import envs
from eval import games, remote
from eval.serve import ServeConfig, main
from eval.server import guards, pacing
from eval.viewer import Replay
from tests.envs.hosting import Site, hosted
from tests.envs.wires import eventually

IDLE = b"idle\n" + b"\n" * 6
FORM = b"POST /api/training HTTP/1.1\r\nHost: x\r\nConnection: close\r\n"
URLENCODED = b"Content-Type: application/x-www-form-urlencoded"
MALFORMED = [
    b"\x00\xff nonsense\r\n\r\n",
    b"GET /" + b"a" * 20_000 + b" HTTP/1.1\r\nHost: x\r\n\r\n",
    b"GET / HTTP/1.1\r\nHost: x\r\n" + b"".join(b"A%d: b\r\n" % number for number in range(100)) + b"\r\n",
    b"GET /events/%ff%00 HTTP/1.1\r\nHost: x\r\nConnection: close\r\n\r\n",
    b"POST /api/training?key=k HTTP/1.1\r\nHost: \xff\r\nConnection: close\r\n\r\n",
    FORM + b"Content-Length: 1000000000\r\n\r\n",
    FORM + b"Content-Length: -1\r\n\r\n",
    FORM + b"Transfer-Encoding: chunked\r\n\r\n11000\r\n" + b"a" * 0x11000 + b"\r\n0\r\n\r\n",
    FORM + URLENCODED + b"\r\nContent-Length: 405\r\n\r\nkey=k" + b"&a=b" * 100,
    FORM + b"Content-Type: application/x-www-form-urlencoded\r\nContent-Length: 5\r\n\r\nkey=\xff",
    FORM + b"Content-Type: multipart/form-data\r\nContent-Length: 5\r\n\r\nkey=k",
    FORM + b"Content-Encoding: gzip\r\nContent-Length: 5\r\n\r\nabcde",
]


def rest_of(connection):
    with connection, connection.makefile("rb") as reader, suppress(ConnectionError):
        return reader.read()
    return b""


def training(site):
    return json.loads(site.post("/api/training", key="k")[1])["playUrl"]


def test_the_command_serves_on_loopback_and_ends_on_a_signal():
    command = [sys.executable, "-m", "eval.serve", "--env", "vindinium", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            site = Site(process.stdout.readline().split()[-1], [])
            assert site.address[0] == ServeConfig.host == "127.0.0.1" and training(site)
        finally:
            process.send_signal(signal.SIGTERM)
        assert "Traceback" not in process.communicate()[1] and process.returncode == 0


@pytest.mark.parametrize(
    ("spec", "bots"),
    [("vindinium", "nobody"), ("snake", "exec:true"), ("snake:snakes=5", "rule"), ("halite", "nobody")],
)
def test_a_server_that_cannot_fill_its_seats_does_not_start(spec, bots):
    with pytest.raises(envs.InputError), hosted(spec, bots):
        pass


def test_malformed_requests_are_refused_quietly_and_the_game_goes_on(caplog):
    with hosted("vindinium") as site:
        play = training(site)
        for request in MALFORMED:
            with site.connect() as connection:
                connection.sendall(request)
                assert connection.recv(100).split()[1].startswith(b"4"), request[:200]
            assert site.post(play, dir="Stay")[0] == 200
    assert not caplog.records


def test_a_pages_head_comes_without_its_body():
    with hosted("vindinium") as site:
        connection = site.connect()
        connection.sendall(b"HEAD / HTTP/1.1\r\nHost: x\r\nConnection: close\r\n\r\n")
        head, _, body = rest_of(connection).partition(b"\r\n\r\n")
    assert b" 200 " in head and body == b""


def test_a_request_cannot_choose_the_codec_of_its_form():
    with hosted("vindinium") as site:
        connection = site.connect()
        connection.sendall(
            FORM + URLENCODED + b"; charset=punycode\r\nContent-Length: 14\r\n\r\nkey=k&name=me-"
        )
        assert b'"name":"me-"' in rest_of(connection)


def test_a_flood_from_a_players_address_does_not_cost_it_a_move(monkeypatch):
    monkeypatch.setattr(guards, "BURST_SECONDS", 0.25)
    with hosted("vindinium", rate=20) as site:
        play = training(site)
        eventually(lambda: site.post("/api/training")[0] == 429)
        assert site.post(play, dir="Stay")[0] == 200


def test_a_rate_limit_allows_a_burst_and_then_the_rate(monkeypatch):
    limit, clock = guards.RateLimit(8), [0.0]
    monkeypatch.setattr(guards, "time", type("Clock", (), {"monotonic": lambda: clock[0]}))
    assert sum(limit.allows("a") for _ in range(100)) == 16 and limit.allows("b")
    clock[0] += 1
    assert sum(limit.allows("a") for _ in range(100)) == 8


def test_work_for_spectators_takes_half_the_time_and_keeps_clear_of_a_tick(monkeypatch):
    clock, began = [0.0], []

    async def sleep(seconds):
        clock[0] += max(seconds, 0)

    def job():
        for item in range(4):
            began.append(clock[0])
            clock[0] += 0.02
            yield item

    monkeypatch.setattr(pacing, "time", type("Clock", (), {"monotonic": lambda: clock[0]}))
    monkeypatch.setattr(asyncio, "sleep", sleep)
    assert asyncio.run(pacing.Pacer(lambda: 0.15).finish(job())) == [0, 1, 2, 3]
    assert began == pytest.approx([0, 0.04, 0.153, 0.193])


def test_an_ants_server_keeps_the_map_that_it_started_with(tmp_path):
    rows = "".join(f"m {row}\n" for row in ["0" + "." * 9, *["." * 10] * 4, "....1.....", *["." * 10] * 4])
    (path := tmp_path / "tiny.map").write_text(text := f"rows 10\ncols 10\nplayers 2\n{rows}")
    with hosted(f"ants:map={path},turns=5", wait=0, seed=None) as site:
        path.unlink()
        remote.play(envs.scenario("ants"), "rule", site.url, patience=1000, say=[].append)
        eventually(lambda: site.said)
        urlretrieve(f"{site.url.pages}/1/replay", tmp_path / "game.cgr")
    assert Replay.load(tmp_path / "game.cgr").files == {"tiny.map": text}


def test_connections_are_bounded_and_stalled_ones_are_dropped(monkeypatch):
    monkeypatch.setattr(guards, "MAX_CONNECTIONS_PER_ADDRESS", 3)
    with hosted("vindinium") as site, ExitStack() as stack:
        with monkeypatch.context() as patch:
            patch.setattr(guards, "STALL_SECONDS", 0.01)
            patch.setattr("envs.core.hosting.STALL_SECONDS", 0.01)
            assert rest_of(site.connect()) == b""
            patch.setattr(guards, "STALL_SECONDS", 600)
            with site.connect() as slow:
                slow.sendall(
                    FORM + b"Content-Type: application/x-www-form-urlencoded\r\nContent-Length: 9\r\n\r\nk"
                )
                assert b" 408 " in slow.recv(100)
        monkeypatch.setattr(guards, "STALL_SECONDS", 600)
        for _ in range(3):
            stack.enter_context(site.connect())
        assert rest_of(site.connect()) == b""


def test_callers_on_tcp_share_a_game_and_a_faulty_one_loses_alone():
    with hosted("halite:turns=6", wait=600) as site:
        site.connect().close()
        idle, faulty = site.connect(), site.connect()
        names = [f"127.0.0.1:{connection.getsockname()[1]}" for connection in (idle, faulty)]
        idle.sendall(IDLE), faulty.sendall(b"faulty\n\nnonsense\n")
        assert rest_of(idle).split(b"\n")[1] == b"2 0"
        rest_of(faulty)
        eventually(lambda: site.said)
    assert f"{names[0]} 5,000, {names[1]} 0; {names[1]} sent unreadable" in site.said[0]


def test_a_client_is_not_told_the_seed_from_which_the_hidden_map_follows():
    with hosted("ants:turns=5", wait=0, seed=2**32 - 9) as site, site.connect().makefile() as messages:
        told = next(line for line in messages if line.startswith("player_seed"))
    assert 0 <= int(told.split()[1]) < 2**31


def test_tcp_games_are_bounded_and_end_with_the_server():
    with hosted("halite:turns=6", wait=0, max_games=1) as site:
        playing = site.connect()
        assert playing.recv(1) == b"{"
        assert rest_of(site.connect()) == b"# Too many open games\n"
        with pytest.raises(envs.InputError, match="the server says 'Too many open games'"):
            remote.play(envs.scenario("halite"), "rule", site.url)
    assert rest_of(playing)


@pytest.mark.parametrize("name", [name for name in envs.registry.SOURCES if envs.scenario(name).game.wire])
def test_our_agent_plays_a_whole_game_over_tcp(name):
    scenario, lines = envs.scenario(name, turns=24), []
    scenario = scenario.replace(**scenario.game.wire.needs)
    with hosted(scenario.spec, wait=0) as site:
        remote.play(scenario, "rule", site.url, patience=1000, say=lines.append)
        eventually(lambda: site.said)
    assert lines == ["contestgym: the game is over, with 0 turns missed"]
    assert site.said[0].startswith("Game over") and ";" not in site.said[0]
    if name.startswith("halite"):
        score = games.play(scenario, agents.load("rule", scenario), [1]).scores[0, 0]
        assert site.said[0].split(": ")[1].split()[1].rstrip(",") == f"{score:,}"


@pytest.mark.parametrize(
    ("name", "flag", "value"),
    [
        *((name, "maps", ".") for name in envs.registry.SOURCES if name != "vindinium"),
        ("snake", "wait", 30),
        ("snake", "max_games", 2),
        ("snake", "pages_port", 9),
        ("vindinium", "reveal_fog", True),
    ],
)
def test_a_server_refuses_a_flag_that_it_would_ignore(name, flag, value):
    with pytest.raises(envs.InputError, match=f"--{flag.replace('_', '-')} has no effect"):
        main(ServeConfig(env=name, port=0, **{flag: value}))


def test_a_client_names_what_is_wrong_with_a_server():
    with socket.socket() as closed:  # ours, and not listening
        closed.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{closed.getsockname()[1]}"
        for spec, url, cause in (
            ("vindinium", place, "expected a vindinium server"),
            ("vindinium", "http://", "expected a vindinium server"),
            ("halite", f"http://{place}", "such as tcp://"),
            ("vindinium", f"http://{place}", "no answer from"),
            ("halite", f"tcp://{place}", "cannot reach"),
        ):
            with pytest.raises(envs.InputError, match=cause):
                remote.play(envs.scenario(spec), "rule", url)
    with hosted("snake") as site, pytest.raises(envs.InputError, match="answers 404"):
        remote.play(envs.scenario("vindinium"), "rule", site.url)
