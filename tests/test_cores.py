"""Machines with a CPU quota, with very many cores, or with few file descriptors."""

import copy
import os
import subprocess
import sys

import pytest

import agents
import envs
from agents.external.agent import MAX_BOTS
from envs.core.process import threads
from eval import workers

IDLE_BOT = r"exec:printf 'bot\n\n\n\n\n\n\n'; cat >/dev/null"


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """It has 384 cores, and the cgroups that a test describes."""

    def describe(memberships="", files=()):
        for name, text in {"memberships": memberships, **dict(files)}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        threads.cpu_quotas.cache_clear()

    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(384)), raising=False)
    monkeypatch.setattr(threads, "CGROUPS", tmp_path)
    monkeypatch.setattr(threads, "MEMBERSHIPS", tmp_path / "memberships")
    describe()
    yield describe
    threads.cpu_quotas.cache_clear()


def version_1(folder, quota):
    return {f"{folder}/cpu.cfs_quota_us": f"{quota}\n", f"{folder}/cpu.cfs_period_us": "100000\n"}


@pytest.mark.parametrize(
    ("memberships", "files", "cores"),
    [
        ("0::/", {"cpu.max": "400000 100000\n"}, 4),
        ("0::/", {"cpu.max": "250000 100000\n"}, 2),
        ("0::/", {"cpu.max": "50000 100000\n"}, 1),
        ("0::/", {"cpu.max": "max 100000\n"}, 384),
        ("0::/job/step", {"job/cpu.max": "300000 100000", "job/step/cpu.max": "800000 100000"}, 3),
        ("2:cpu,cpuacct:/docker/abc", version_1("cpu", 600000), 6),
        ("2:cpu,cpuacct:/job\n0::/", version_1("cpu,cpuacct/job", 500000), 5),
        ("2:cpu:/", version_1("cpu", -1), 384),
    ],
)
def test_only_the_whole_cores_of_a_quota_count(machine, memberships, files, cores):
    machine(memberships, files)
    with workers.started(workers.ALL) as started:
        assert started.count == cores
    bot = agents.load(IDLE_BOT, envs.scenario("halite-solo"))
    assert threads.available_cores() == bot.games == min(cores, 256)


def test_a_batch_can_be_copied_on_384_cores(machine):
    assert copy.deepcopy(envs.batch("halite-solo", 2, seed=1)).threads == threads.MAX_THREADS


def test_384_cores_leave_room_for_a_bot_in_every_seat(machine):
    assert agents.load(IDLE_BOT, envs.scenario("halite:players=4")).games == MAX_BOTS // 4


def test_workers_share_the_cores_between_their_bots(machine):
    machine("0::/", {"cpu.max": "200000 100000"})
    bot = agents.load(IDLE_BOT, envs.scenario("halite-solo"))
    with workers.started(2) as started:
        assert (bot.games, started.map(getattr, [(bot, "games")] * 2)) == (2, [1, 1])


FEW_DESCRIPTORS = f"""
import resource, agents, envs
from eval import games

resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))
scenario = envs.scenario("halite-solo:turns=5")
bot = agents.load({IDLE_BOT.replace("exec:", "exec:games=32,patience=100:")!r}, scenario)
print(len(games.play(scenario, bot, range(1, 33)).scores), len(bot.take_faults()))

batch = envs.batch(scenario.spec, 32)
bot.start(32)
batch.invite(bot)
try:
    bot.act(batch.sight, batch.rows)
except envs.InputError as error:
    print(error)
"""


@pytest.mark.skipif(os.name != "posix", reason="only POSIX limits descriptors")
def test_with_few_descriptors_fewer_games_are_played_at_once_and_none_is_forfeited():
    ended = subprocess.run([sys.executable, "-c", FEW_DESCRIPTORS], capture_output=True, text=True)
    played, refused = ended.stdout.splitlines()
    assert played == "32 0" and "too few file descriptors" in refused
