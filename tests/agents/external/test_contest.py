"""`exec:COMMAND`, with Halite bots that are shell scripts."""

import copy
import gc
import socket
import subprocess
import sys
import threading

import numpy as np
import psutil
import pytest

import agents
import envs
from agents.external.agent import ContestBot
from agents.external.links import KEPT_STDERR_BYTES, BotLink, BotProcess
from envs.core.errors import InputError
from envs.core.wire import Fault
from eval import games
from tests.envs.wires import eventually, has_ended

SPEC = "halite:turns=6"
# Answers are taken in order, so a bot may give them all in advance.
IDLE = r"printf 'idle\n\n\n\n\n\n\n'; cat >/dev/null"


@pytest.fixture(autouse=True)
def no_child_is_left():
    before = psutil.Process().children()
    yield
    assert set(psutil.Process().children()) <= set(before)


def play(name, spec=SPEC, seeds=(1,), **options):
    scenario = envs.scenario(spec)
    bot = agents.load(name, scenario)
    return games.play(scenario, bot, seeds, threads=1, **options), bot.take_faults()


@pytest.mark.parametrize("at_once", [1, 3])
def test_a_bots_orders_are_played(at_once):
    outcomes, faults = play(
        rf"exec:games={at_once}:printf 'x\r\n\r\ng\r\n\n\n\n\n'; cat >/dev/null", seeds=[1, 2, 3]
    )
    assert not faults
    assert (outcomes.scores == 4000).all()


@pytest.mark.parametrize(
    ("name", "turn", "cause"),
    [
        ("exec:exit 3", 1, "exited with status 3"),
        ("exec:./no-such-bot", 1, "exited with status 127"),
        ("exec:kill -KILL $$", 1, "was ended by signal 9"),
        ("exec:patience=0.002:sleep 600", 1, "did not answer within 0.06 s"),
        ("exec:patience=0.002:yes >&2", 1, "did not answer within 0.06 s"),
        ("exec:cat /dev/zero", 1, "sent more than 1 MiB"),
        ("exec:patience=30:yes", 1, "sent unreadable or repeated commands: 'y'"),
        (r"exec:printf 'x\n\n\n\377\376\n'; cat", 3, "sent unreadable"),
        (r"exec:printf 'x\n\nm 99 n\n'; cat", 2, "gave an order to ship 99"),
    ],
)
def test_a_faulty_bot_is_terminated_and_loses(name, turn, cause):
    outcomes, faults = play(name)
    assert (
        (outcomes.scores == 0).all() and (outcomes.ranks == 2).all() and (outcomes.opponent_scores > 0).all()
    )
    assert [(fault.seed, fault.seat, fault.turn) for fault in faults] == [(1, 0, turn), (1, 1, turn)]
    assert all(cause in fault.cause and len(fault.stderr) <= KEPT_STDERR_BYTES for fault in faults)


def test_only_the_first_stderrs_are_kept_however_often_they_are_taken(monkeypatch):
    monkeypatch.setattr("agents.external.agent.MAX_KEPT_STDERRS", 3)
    scenario, kept = envs.scenario(SPEC), []
    bot = agents.load("exec:echo alas >&2", scenario)
    for seed in (1, 2):
        games.play(scenario, bot, [seed], threads=1)
        kept += [fault.stderr for fault in bot.take_faults()]
    assert kept == ["alas\n"] * 3 + [""]


def test_the_other_games_go_on():
    name = f"exec:games=3:read line; case $line in *seed?:2,*) echo alas >&2; exit;; esac; {IDLE}"
    outcomes, faults = play(name, seeds=[1, 2, 3])
    assert outcomes.scores[:, 0].tolist() == [5000, 0, 5000]
    assert [(fault.game, fault.seed, fault.stderr) for fault in faults] == [(1, 2, "alas\n")] * 2


def test_the_other_players_go_on():
    opponents = ["exec:exit", f"exec:{IDLE}", "rule"]
    scenario = envs.scenario(SPEC, players=4)
    outcomes = games.play(scenario, agents.load("rule", scenario), [1], opponents=opponents)
    assert (outcomes.opponent_scores[..., :2] == [0, 5000]).all()


def test_the_lone_ship_of_a_faulty_bot_scores_nothing():
    trip = r"x\ng\nm 0 n\n\n\n\nm 0 s\ng c 0\n"
    assert play(rf"exec:printf '{trip}\n'; cat >/dev/null", "halite-solo:turns=8")[0].scores > 0
    assert play(rf"exec:printf '{trip}?\n'; cat >/dev/null", "halite-solo:turns=8")[0].scores == 0


def test_a_bots_children_end_with_its_game(tmp_path):
    child = f"sh -c 'echo $$ >>{tmp_path}/pids; echo; exec sleep 600'"
    answers = r"printf '\n\n\n\n\n'"
    assert not play(f"exec:patience=30:{child} & timeout 600 {child} & {answers}; cat >/dev/null")[1]
    pids = list(map(int, (tmp_path / "pids").read_text().split()))
    assert len(pids) == 4
    eventually(lambda: all(map(has_ended, pids)))


def test_a_bot_and_its_children_end_where_there_are_no_process_groups(monkeypatch):
    monkeypatch.delattr("os.killpg")
    process = BotProcess("sh -c 'echo $$; exec sleep 600' & cat")
    child = int(*process.ask("", bool, 60))
    process.close()
    eventually(lambda: has_ended(child))


def test_a_closed_bot_leaves_no_thread_or_pipe():
    before = threading.active_count(), psutil.Process().num_fds()
    for name in (f"exec:{IDLE}", "exec:patience=0.002:sleep 600", "exec:exit 3"):
        play(name)
    assert threading.active_count() <= before[0] and psutil.Process().num_fds() <= before[1]


def test_a_bot_ends_when_its_owner_is_killed():
    script = "from agents.external.links import BotProcess as P; p = P('echo $$; exec sleep 600'); "
    script += "print(*p.ask('', bool, 60), flush=True); input()"
    with subprocess.Popen(
        [sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as owner:
        bot = int(owner.stdout.readline())
        assert not has_ended(bot)
        owner.kill()
    eventually(lambda: has_ended(bot))


def test_an_opponent_gets_a_new_process_for_each_game(tmp_path):
    bot = agents.load(f"exec:echo >>{tmp_path}/starts; {IDLE}", envs.scenario(SPEC))
    match = envs.batch(SPEC, games=2, seed=1, opponents=bot, seat=0)
    for _ in range(13):
        match.step(np.full(len(match.rows), 4))
    assert len((tmp_path / "starts").read_text()) == 6
    twin = copy.deepcopy(match)
    match.close()
    for _ in range(5):
        twin.step(np.full(len(twin.rows), 4))
    assert twin.finished.scores.tolist() == [[5000, 5000]] * 2
    assert not bot.take_faults()
    del twin
    gc.collect()


def test_a_game_that_waits_is_not_asked_again():
    batch = envs.batch(SPEC, games=1, seed=1)
    bot = agents.load(r"exec:printf 'x\ng\n'; cat >/dev/null", batch.scenario)
    with pytest.raises(InputError, match="invited"):
        bot.act(batch.sight, batch.rows)
    batch.invite(bot)
    assert [bot.act(batch.sight, batch.rows).tolist() for _ in range(2)] == [[6, 6]] * 2
    batch.close()


def test_the_time_for_the_whole_game_runs_out(monkeypatch):
    from envs.halite.host import Host

    monkeypatch.setattr(Host, "limits", Host.limits._replace(total=0.0))
    assert "for the whole game" in play(f"exec:{IDLE}")[1][0].cause


def test_a_link_works_on_a_socket():
    ours, theirs = socket.socketpair()
    with ours, theirs:
        link = BotLink(ours.recv, ours.send)
        threading.Thread(target=lambda: theirs.sendall(theirs.recv(9) + b"go\nmore\n")).start()
        assert link.ask("hi\n", "go".__eq__, 60) == ["hi", "go"]
        with pytest.raises(Fault, match="did not read its input"):
            link.ask("x" * 2**24, bool, 0.01)
        theirs.close()
        with pytest.raises(Fault, match="closed the connection"):
            BotLink(ours.recv, ours.send).ask("hi\n", bool, 60)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("exec: ", "expected exec:COMMAND"),
        ("exec:patience=0:bot", "patience"),
        ("exec:name=1:bot", "unknown"),
    ],
)
def test_a_bad_name_is_refused(name, cause):
    with pytest.raises(InputError, match=cause):
        ContestBot.from_name(envs.scenario(SPEC), name)
