import os
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import cloudpickle
import numpy as np
import pytest

import agents
import envs
from agents import loading
from envs import InputError
from eval import arena, comparison, workers
from eval.cli import extras
from tests import ROOT
from tests.eval import mortal

SOLO, SEEDS = "halite-solo:turns=40", np.arange(1, 24)


@pytest.fixture
def pool(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with workers.started(2) as pool:
        yield pool


def played(names, **options):
    result = comparison.compare(envs.scenario(SOLO), names, SEEDS, **options)
    return [entry.scores.tolist() for entry in result.entries], result.map_measures.tolist()


@pytest.mark.parametrize(("count", "items", "most"), [(1, 5, None), (3, 10, None), (8, 3, 9), (2, 9, 2)])
def test_shares_hold_every_item_once(count, items, most):
    pieces = [range(items)[share] for share in workers.Workers(count).shares(items, most)]
    assert [item for piece in pieces for item in piece] == list(range(items))
    assert len(pieces) >= min(count, items) and all(0 < len(piece) <= (most or items) for piece in pieces)


@pytest.mark.parametrize("name", list(envs.registry.SOURCES))
def test_every_built_in_agent_can_be_sent_to_a_worker(name):
    scenario = envs.scenario(name)
    for agent in (agents.load(key, scenario) for key in loading.built_in(scenario)):
        assert cloudpickle.loads(cloudpickle.dumps(agent)).options == agent.options


def test_workers_are_fresh_processes_in_the_commands_folder(pool, tmp_path, monkeypatch):
    monkeypatch.setattr(mortal, "INHERITED", True, raising=False)
    seen = pool.map(lambda: (os.getpid(), Path.cwd(), hasattr(mortal, "INHERITED")), [(), ()])
    assert all(pid != os.getpid() and rest == [tmp_path, False] for pid, *rest in seen)


def test_workers_play_the_same_games_and_a_dead_one_loses_and_repeats_none(pool, tmp_path):
    ended, names = [], ["random", "g=rule:mine_at=9", "g=ga"]
    spread = played([*names, "tests.eval.mortal:Once"], workers=pool, batch_size=5, progress=ended.append)
    assert (tmp_path / "died").exists()
    assert spread == played([*names, "rule"])
    assert sum(ended) == 4 * len(SEEDS)


def test_a_league_is_the_same_on_workers(pool, tmp_path):
    config = arena.ArenaConfig(SOLO, ("random", "rule", "ga"), "1-7", batch_size=4)
    arena.main(replace(config, out=tmp_path / "here"))
    arena.main(replace(config, out=tmp_path / "spread", jobs=2))
    for name in ("results.csv", "standings.json"):
        assert (tmp_path / "here" / name).read_bytes() == (tmp_path / "spread" / name).read_bytes()


def test_a_workers_complaint_is_one_line(pool):
    with pytest.raises(InputError, match=r"^playing tests.eval.mortal:Wild: [^\n]*$"):
        played(["tests.eval.mortal:Wild"], workers=pool)
    with pytest.raises(InputError, match="cannot be pickled"):
        played(["tests.eval.mortal:Locked"], workers=pool)


def test_a_call_that_prints_to_a_broken_stderr_still_gives_its_result(pool):
    def chatter():
        reader, writer = os.pipe()
        os.close(reader)
        kept = os.dup(2)
        os.dup2(writer, 2)
        try:
            print("nobody reads this", file=sys.stderr, flush=True)
        finally:
            os.dup2(kept, 2)
        return "result"

    assert pool.map(chatter, [()]) == ["result"]


def test_workers_that_keep_dying_end_the_command(pool, monkeypatch):
    monkeypatch.setattr(workers, "RETRIES", 1)
    with pytest.raises(ChildProcessError, match="died 2 times"):
        pool.map(os._exit, [(9,)])


def test_workers_end_with_a_command_that_is_killed(tmp_path):
    script = (
        "from eval import workers; from tests.eval import mortal\n"
        "with workers.started(2) as pool: pool.map(mortal.sleep, [('pid',)])"
    )
    env = os.environ | {"PYTHONPATH": str(ROOT)}
    command = subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, env=env, stdout=subprocess.PIPE)
    while command.poll() is None and not (tmp_path / "pid").exists():
        time.sleep(0.05)
    command.kill()
    command.communicate(timeout=300)  # the workers hold this pipe for as long as they live
    assert (tmp_path / "pid").exists()


@pytest.mark.parametrize("jobs", [0, -2, 5000])
def test_an_impossible_number_of_jobs_is_refused(jobs):
    with pytest.raises(InputError, match=f"jobs={jobs} is not allowed"), workers.started(jobs):
        pass


def test_a_missing_extra_names_the_command_that_installs_it(monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda module: None)
    with (
        pytest.raises(InputError, match=r"extra \[ray\]. Run: uv pip install .*ray"),
        workers.started(ray="auto"),
    ):
        pass
