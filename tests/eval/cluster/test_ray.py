import json
import socket
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import psutil
import pytest

from envs import InputError
from eval import arena, compare, workers
from tests import ROOT
from tests.eval import mortal
from tests.train.sweeps.test_sweep import TINY, outcome
from train import ga, sweep
from train.studies import trainers

SOLO = "halite-solo:turns=40"


@pytest.fixture(scope="module")
def pool(cluster):
    """One connection for all tests, as each new one gets new workers."""
    with workers.started(ray=cluster.address) as pool:
        yield pool


@pytest.fixture
def address(cluster, pool, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return cluster.address


def same(*names):
    return all((Path("here") / name).read_bytes() == (Path("ray") / name).read_bytes() for name in names)


def test_the_cluster_listens_on_loopback_alone(pool):
    children = {child.pid for child in psutil.Process().children(recursive=True)}
    sockets = [one for one in psutil.net_connections() if one.pid in children]
    addresses = {end.ip for one in sockets for end in (one.laddr, one.raddr) if end}
    assert addresses and addresses <= {"127.0.0.1", "::ffff:127.0.0.1", "::1"}


def test_both_nodes_work_at_once(pool, address):
    def meet(own, other):
        import ray

        Path(own).touch()
        while not Path(other).exists():
            time.sleep(0.05)
        return ray.get_runtime_context().get_node_id()

    assert pool.count == len(set(pool.map(meet, [("a", "b"), ("b", "a")]))) == 2


def test_a_comparison_is_the_same_though_a_worker_is_killed(address):
    config = compare.CompareConfig(SOLO, ("random", "ga", "x=rule"), seeds="1-23", batch_size=5)
    compare.main(replace(config, out=Path("here")))
    agents = "random", "ga", "x=tests.eval.mortal:Once"
    compare.main(replace(config, agents=agents, out=Path("ray"), ray=address))
    assert Path("died").exists() and same("results.csv")


def test_a_league_stores_each_game_once_though_a_worker_is_killed(address):
    config = arena.ArenaConfig(SOLO, ("random", "x=rule"), "1-7", batch_size=4)
    arena.main(replace(config, out=Path("here")))
    arena.main(replace(config, agents=("random", "x=tests.eval.mortal:Once"), out=Path("ray"), ray=address))
    assert Path("died").exists() and same("results.csv")
    with closing(sqlite3.connect("ray/league.sqlite")) as league:
        (stored,) = league.execute("SELECT count(*) FROM games").fetchone()
    assert stored == len(Path("here/results.csv").read_text().splitlines()) - 1


def test_a_ga_run_is_the_same(address):
    config = ga.GAConfig(SOLO, population=5, generations=3, validation_games=7, final_games=0, quiet=True)
    ga.train(replace(config, out=Path("here")))
    ga.train(replace(config, out=Path("ray"), ray=address))
    assert same("config.json", "population.json", "best.safetensors")


def test_a_sweep_is_the_same(address):
    config = replace(TINY, trials=2, runs=1)
    here = sweep.train(replace(config, out=Path("here")))
    assert outcome(sweep.train(replace(config, out=Path("ray"), ray=address))) == outcome(here)


def test_one_job_is_still_done_on_the_cluster(address):
    with workers.started(1, address) as one:
        assert one.map(lambda: psutil.Process().pid, [()]) != [psutil.Process().pid]


def test_a_workers_complaint_is_one_line(pool, address):
    with pytest.raises(InputError, match=r"^playing tests.eval.mortal:Wild: [^\n]*$"):
        compare.main(compare.CompareConfig(SOLO, ("tests.eval.mortal:Wild",), seeds="1", ray=address, jobs=1))
    with pytest.raises(InputError, match="cannot be pickled"):
        compare.main(compare.CompareConfig(SOLO, ("tests.eval.mortal:Locked",), seeds="1", ray=address))
    with pytest.raises(OSError, match=r"^a worker cannot see .*all nodes must share it$"):
        pool.map(trainers.complete, [(ga.GAConfig(), Path("unshared/run"))])


def test_a_wrong_address_is_refused_at_once(cluster):
    for wrong in ("local", "ray://127.0.0.1:1", "127.0.0.1:99999", ""):
        with pytest.raises(InputError, match="expected HOST:PORT or auto"), workers.started(ray=wrong):
            pass
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(InputError, match="cannot join the Ray cluster"), workers.started(ray=address):
            pass


RLLIB = """
import json, pathlib, runpy, sys
from eval import cluster

with cluster.connected(sys.argv[2]):
    scores = runpy.run_path(sys.argv[1])["train"](10)
pathlib.Path("scores.json").write_text(json.dumps(scores))
"""


def test_rllib_learns_through_pettingzoo_to_feed_its_fleet(address, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))  # RLlib makes a folder there
    monkeypatch.setenv("PYTHONHASHSEED", "0")  # or RLlib's seeded runs differ from process to process
    command = [sys.executable, "-c", RLLIB, ROOT / "docs" / "examples" / "rllib_fleet.py", address]
    subprocess.run(command, check=True)
    scores = json.loads(Path("scores.json").read_text())
    assert fmean(scores[:2]) < 10 and fmean(scores[-3:]) > 25


def test_the_work_of_a_node_that_dies_goes_to_the_other(cluster, pool, address):
    def hang_on(doomed, number):
        import ray

        if ray.get_runtime_context().get_node_id() == doomed:
            mortal.sleep("hanging")
        while not Path("hanging").exists():
            time.sleep(0.05)
        return number

    def kill():
        while not Path("hanging").exists():
            time.sleep(0.05)
        cluster.remove_node(node, allow_graceful=False)

    (node,) = cluster.worker_nodes
    threading.Thread(target=kill, daemon=True).start()
    done = pool.as_completed(hang_on, [(node.node_id, number) for number in range(4)])
    assert sorted(done) == [(number, number) for number in range(4)]
