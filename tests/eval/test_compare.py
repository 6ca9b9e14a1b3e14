import csv
import json
import re
import runpy
import shlex
import sys
import types

import numpy as np
import pytest

from eval import games
from eval.compare import CompareConfig
from eval.viewer import Replay

pytestmark = pytest.mark.filterwarnings("ignore:.*found in sys.modules")


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(flags):
        monkeypatch.setattr(sys, "argv", ["compare", *shlex.split(flags)])
        runpy.run_module("eval.compare", run_name="__main__", alter_sys=True)

    return run


def test_no_flag_is_needed(run, tmp_path, capsys):
    run("")
    (folder,) = (tmp_path / "runs").iterdir()
    assert sorted(file.name for file in folder.iterdir()) == [
        "games",
        "report.html",
        "results.csv",
        "summary.json",
    ]
    assert len((folder / "results.csv").read_text().splitlines()) == 1 + 2 * 500
    assert "rule vs random" in capsys.readouterr().out
    assert CompareConfig.batch_size == games.BATCH_SIZE


def test_the_report_links_each_agents_best_median_and_worst_game(run, tmp_path):
    run("--env halite:turns=40 --agents <b>=random --opponents random --seeds 1-4 --out a")
    rows = list(csv.DictReader((tmp_path / "a" / "results.csv").read_text().splitlines()))
    rows.sort(key=lambda row: int(row["score"]))
    page = (tmp_path / "a" / "report.html").read_text()
    assert "<b>" not in page and "otherwise" not in page
    for link, row in zip(re.findall('<a href="(.*?)"', page), (rows[-1], rows[3], rows[0]), strict=True):
        replay, seat = Replay.load((tmp_path / "a" / link).with_suffix(".cgr")), int(row["seat"])
        assert (replay.seed, replay.names[seat], replay.scores[seat]) == (
            int(row["seed"]),
            "<b>",
            int(row["score"]),
        )
        assert (tmp_path / "a" / link.partition("#")[0]).is_file()


def test_results_are_the_same_bytes_for_any_batch_size_and_thread_count(run, tmp_path, monkeypatch):
    monkeypatch.setattr("envs.core.batch.shards.MIN_SHARD_NS", 1000)  # so that even small batches are split
    for size, threads in (1, 1), (7, 1), (64, 3):
        flags = f"--batch-size {size} --threads {threads} --out {size} --no-games"
        run(f"--env halite-solo:turns=100 --seeds 1-40 {flags}")
    assert len({path.read_bytes() for path in tmp_path.glob("*/results.csv")}) == 1


def test_the_reported_command_gives_the_same_results_after_more_runs_appear(run, save_run, tmp_path):
    save_run("it's run-1", 100), save_run("it's run-2", 200)
    run("""--env halite-solo:turns=60 --agents "my runs=it's run-*" rule:mine_at=9 --seeds 8,1-3 --out a""")
    save_run("it's run-3", 300)
    command = json.loads((tmp_path / "a" / "summary.json").read_text())["command"]
    run(command.removeprefix("python -m eval.compare") + " --out b")
    assert (tmp_path / "a" / "results.csv").read_bytes() == (tmp_path / "b" / "results.csv").read_bytes()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--agents rule rulle", "did you mean 'rule'"),
        ("--agents rule rule:return_at=-1", "return_at"),
        ("--agents ~no-such-user/run", "no such run directory"),
        ("--agents rule rule", "'rule' is listed twice"),
        ("--agents rule rule=random", "'rule' is listed twice"),
        ("--agents g=rule g=rule", "holds one agent twice"),
        ("--agents 'g=runs/*'", "matches no run directory"),
        ("--agents 'a\x1b[2J=rule'", "printable text"),
        ("--agents rule/fast=rule", "'rule/fast' cannot be a label"),
        ("--agents v1:2=rule:mine_at=50", "'v1:2' cannot be a label"),
        ("--agents lr=0.1=rule", "'lr=0.1' cannot be a label"),
        ("--agents runs/lr=0.1", "no such run directory"),
        ("--env halite --opponents a/b=rule", "'a/b' cannot be a label"),
        ("--agents", "one or more agents"),
        pytest.param("--agents " + " ".join(f"a{n}=rule" for n in range(51)), "limit is 50", id="crowd"),
        pytest.param(
            "--seeds 1-1000000 --agents " + " ".join(f"a{n}=rule" for n in range(21)), "too many", id="games"
        ),
        ("--env chess", "unknown scenario"),
        ("--seeds 5-1", "runs backwards"),
        ("--batch-size 0", "batch_size"),
        ("--threads 0", "threads"),
    ],
)
def test_bad_input_gets_one_line_before_any_game_or_folder(run, flags, cause, tmp_path, capsys, monkeypatch):
    monkeypatch.delattr(games, "play")
    with pytest.raises(SystemExit, match="2"):
        run(flags)
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert not list(tmp_path.iterdir())


def test_a_folder_in_use_is_left_alone(run, tmp_path, capsys):
    (tmp_path / "results.csv").write_text("mine")
    with pytest.raises(SystemExit, match="2"):
        run("--out .")
    assert "already in use" in capsys.readouterr().err
    assert (tmp_path / "results.csv").read_text() == "mine"


def test_an_agent_that_fails_in_play_is_named_and_leaves_no_folder(run, tmp_path, capsys, monkeypatch):
    wild = types.SimpleNamespace(options={}, start=int, act=lambda sight, rows: np.full(len(rows), 99))
    monkeypatch.setitem(sys.modules, "mine", types.SimpleNamespace(wild=wild))
    with pytest.raises(SystemExit, match="2"):
        run("--agents mine:wild --out out")
    assert "playing mine:wild" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
