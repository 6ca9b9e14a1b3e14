"""The parity check itself must notice a difference."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import envs
from envs.halite.protocol import parse_commands
from envs.halite.state import STAY
from tests.parity import halite

SAMPLE = Path(__file__).parent / "sample" / "halite"


def nudge(value):
    if isinstance(value, list):
        return [*value[:-1], nudge(value[-1])] if value else [[0, 0, [0, 1]]]
    return not value if isinstance(value, bool) else value + 1


@pytest.mark.parametrize(
    "field", ["turn", "finished", "bank", "deposited", "terminated", "ships", "dropoffs", "cells", "wrecks"]
)
def test_a_changed_value_is_named_by_turn_and_field(field):
    lines = halite.read(SAMPLE / "089-dropoff-ids.jsonl.gz")
    lines[3]["state"][field] = nudge(lines[3]["state"][field])
    with pytest.raises(AssertionError, match=f"turn 3, field '{field}'"):
        halite.replay("changed", lines)


@pytest.mark.parametrize("field", ["turns", "scores", "ranks", "last_turn_alive", "random_id", "halite"])
def test_a_changed_result_is_named_by_field(field):
    lines = halite.read(SAMPLE / "089-dropoff-ids.jsonl.gz")
    lines[-1]["result"][field] = nudge(lines[-1]["result"][field])
    with pytest.raises(AssertionError, match=f"result after turn 6, field '{field}'"):
        halite.replay("changed", lines)


def test_a_folder_without_traces_is_an_error(tmp_path):
    tests = Path(__file__).with_name("test_halite.py")
    command = [sys.executable, "-m", "pytest", tests, f"--traces={tmp_path}"]
    run = subprocess.run(command, capture_output=True, text=True)
    assert run.returncode != 0
    assert "no traces under" in run.stdout + run.stderr


def test_solo_replays_a_benchmark_game_of_the_official_engine():
    header, _spawn, *turns, last = halite.read(SAMPLE / "001-benchmark.jsonl.gz")
    batch = envs.batch("halite-solo", seed=header["config"]["seed"], autoreset=False)
    assert len(turns) == 299
    for turn in turns:
        batch.step([parse_commands(turn["commands"][0]).orders.get(0, STAY)])
        ship = batch.state.ships[0, 0, 0]
        assert [ship.x, ship.y, ship.cargo] == turn["state"]["ships"][0][2:5]
    assert batch.finished.scores.tolist() == [[last["result"]["scores"][0] - 4000]]


def test_a_trace_in_a_subfolder_is_replayed(tmp_path):
    lines = halite.read(SAMPLE / "089-dropoff-ids.jsonl.gz")
    lines[3]["state"]["bank"][0] += 1
    (tmp_path / "halite" / "mine").mkdir(parents=True)
    (tmp_path / "halite" / "mine" / "changed.jsonl").write_text("\n".join(map(json.dumps, lines)))
    command = [sys.executable, "-m", "pytest", Path(__file__).with_name("test_halite.py"), "--traces", "."]
    run = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert run.returncode == 1
    assert "changed.jsonl, turn 3, field 'bank'" in run.stdout
