"""`eval.play` as the engine sees it: a process that must answer in time."""

import io
import json
import multiprocessing
import shlex
import socket
import subprocess
import sys
import threading
from contextlib import closing

import psutil
import pytest

import agents
import envs
from agents.random import RandomAgent
from envs.core.errors import InputError
from envs.core.wire import Limits
from eval import compare, games
from eval.remote import stdio
from tests.envs.wires import eventually, has_ended

PLAY = f"{shlex.quote(sys.executable)} -m eval.play"
SOLO = envs.scenario("halite-solo:turns=40")


class Slow(RandomAgent):
    """Talks on stdout, and does not return from its third real decision until told to."""

    release = None

    def start(self, games):
        self.decisions = 0

    def act(self, sight, rows):
        print("thinking", flush=True)
        self.decisions += 1
        if self.decisions == 3:
            self.release.recv(1)
        return [0]


class Broken(RandomAgent):
    def act(self, sight, rows):
        return [1 // 0]


def messages():
    """The set-up, turn 1 and turn 2."""
    host, state = SOLO.game.wire.host(SOLO.config, 0, 0, 1), envs.batch(SOLO.spec, seed=1).state
    return *host.openings(state), host.prompt(state)


def play_file(tmp_path, text, agent="rule", name="contestgym"):
    (tmp_path / "input").write_bytes(text.encode())
    with (tmp_path / "input").open("rb") as reader, closing(stdio.Bot(SOLO, agent, name)) as bot:
        bot.play_game(reader, answers := io.BytesIO(), patience=1000)
    return answers.getvalue().decode().splitlines()


def test_the_command_scores_what_its_agent_does():
    remote = agents.load(f"exec:patience=1000:{PLAY} --agent rule --patience 1000", SOLO)
    direct, relayed = (games.play(SOLO, one, [4]) for one in (agents.load("rule", SOLO), remote))
    assert not remote.take_faults()
    assert relayed.scores == direct.scores > 0


def test_the_agents_process_may_be_spawned(tmp_path, monkeypatch):
    forked = play_file(tmp_path, "".join(messages()))
    monkeypatch.setattr(stdio, "multiprocessing", multiprocessing.get_context("spawn"))
    assert play_file(tmp_path, "".join(messages())) == forked


@pytest.mark.parametrize("limits", [Limits(1000, 0.2), Limits(1000, 1000, 2, turns=10)], ids=["turn", "game"])
def test_a_slow_agent_misses_turns_and_comes_back(limits, monkeypatch, capfd):
    (engine, bot), (release, held) = socket.socketpair(), socket.socketpair()
    monkeypatch.setattr(Slow, "release", held)
    monkeypatch.setattr("envs.halite.client.Client.limits", limits)
    monkeypatch.setitem(sys.modules, "slow", sys.modules[__name__])
    setup, _, turn = messages()
    answers = []

    def serve():
        with engine, engine.makefile("rw") as lines:

            def ask(message):
                print(message, end="", file=lines, flush=True)
                answers.append(lines.readline())

            ask(setup)
            while answers.count("\n") < 3:
                ask(turn)
            release.send(b"x")
            while answers[-1] == "\n":
                ask(turn)
            engine.shutdown(socket.SHUT_WR)

    threading.Thread(target=serve, daemon=True).start()
    tortoise = stdio.Bot(SOLO, "slow:Slow", "tortoise")
    with bot, release, held, bot.makefile("rb") as reader, bot.makefile("wb") as writer, closing(tortoise):
        missed = tortoise.play_game(reader, writer)
    assert answers[0] == "tortoise\n" and set(answers[1:]) == {"m 0 n\n", "\n"}
    assert missed == answers.count("\n") >= 3
    assert "not ready in time" in capfd.readouterr().err


def test_input_with_a_byte_order_mark_and_crlf_gets_the_same_answers(tmp_path):
    text = "".join(messages())
    answers = play_file(tmp_path, text)
    assert answers[:2] == ["contestgym", "g"] and len(answers) == 3
    assert play_file(tmp_path, "\ufeff" + text.replace("\n", "\r\n\r\n")) == answers


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("", {"agent": "rulle"}, "did you mean 'rule'"),
        ("", {"agent": "exec:bot"}, "a contest bot already"),
        ("", {"name": "two\nlines"}, "printable"),
        ("", {}, "the input ended"),
        ("turn 0\n", {}, "not Halite's constants"),
        ("x" * 2**21, {}, "longer than 1 MiB"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_bad_input_is_refused(tmp_path, text, options, cause):
    before = psutil.Process().children()
    with pytest.raises(InputError, match=cause):
        play_file(tmp_path, text, **options)
    assert set(psutil.Process().children()) <= set(before)


def test_an_agent_that_crashes_ends_the_bot(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "broken", sys.modules[__name__])
    with pytest.raises(ChildProcessError, match="crashed"):
        play_file(tmp_path, "".join(messages()), "broken:Broken")


def test_the_agent_ends_when_the_engine_kills_the_bot():
    pipe = subprocess.PIPE
    with subprocess.Popen(shlex.split(PLAY), stdin=pipe, stdout=pipe, text=True) as bot:
        print(messages()[0], file=bot.stdin, flush=True)
        assert bot.stdout.readline() == "contestgym\n"
        [worker] = psutil.Process(bot.pid).children()
        bot.kill()
    eventually(lambda: has_ended(worker.pid))


def test_a_comparison_counts_faults_and_keeps_their_stderr(tmp_path, capsys):
    name = "exec:echo '<i>oh' *no >&2; exit 7"
    config = compare.CompareConfig("halite:turns=5", (f"bad={name}", "rule"), seeds="1-2", out=tmp_path)
    compare.main(config)
    printed = capsys.readouterr()
    assert "by a fault 4 times" in " ".join(printed.out.split())
    assert printed.err.count("exited with status 7") == 1
    faults = json.loads((tmp_path / "summary.json").read_text())["faults"]
    assert sorted((fault["seed"], fault["seat"]) for fault in faults) == [(1, 0), (1, 1), (2, 0), (2, 1)]
    assert (tmp_path / "faults.log").read_text().count("\n<i>oh *no\n") == 4
    assert "bad,1,0,0,2,0" in (tmp_path / "results.csv").read_text()
    page = (tmp_path / "report.html").read_text()
    assert page.count("exited with status 7") == 4 and "<i>" not in page
