import ipaddress
import json
import os
import shutil
import subprocess
import sys
import threading
from unittest import mock

import psutil
import pytest
import torch
from torch import distributed

import envs
from envs.core.errors import InputError
from eval import comparison
from tests import ROOT
from tests.train import runs
from tests.train.runs import weights
from train import ppo, recipes
from train.config import PPOConfig
from train.learners.group import Group, ProcessLost
from train.learners.learner import Learner, training_scenario
from train.learners.optimiser import Optimiser
from train.runs import checkpoint
from train.runs.run import EVALUATION, flag_words

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("data-parallel")]

# The fleets differ in size, so the two processes play different numbers of rows.
SETTINGS = {"env": runs.FLEETS, "games": 5, "steps": 900, "validations": 2, "validation_games": 3}


def followers():
    return [child for child in psutil.Process().children() if "train.learners.launch" in child.cmdline()]


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    listening = set()

    def look(loop):
        for process in psutil.Process(), *followers():
            listening.update(one.laddr.ip for one in process.net_connections() if one.status == "LISTEN")

    config = runs.config("ppo", out=tmp_path_factory.mktemp("whole"), jobs=2, **SETTINGS)
    return ppo.train(config, look), listening


def test_the_processes_listen_on_loopback_alone_and_end_with_the_run(unbroken):
    assert unbroken[1] and all(ipaddress.ip_address(address).is_loopback for address in unbroken[1])
    assert not followers() and not distributed.is_initialized()


def test_the_steps_of_all_processes_count(unbroken):
    assert 900 <= runs.curve(unbroken[0], "score/validation")[-1][0] < 1100


def test_a_dead_process_ends_the_run_in_one_line_and_resuming_loses_nothing(unbroken, tmp_path):
    def kill(loop):
        if loop.progress > 0.5:
            for follower in followers():
                follower.kill()

    with pytest.raises(ProcessLost, match=r"^process 1 of this run has ended: its exit status is -9$"):
        ppo.train(runs.config("ppo", out=tmp_path, jobs=2, checkpoint_seconds=0, **SETTINGS), kill)
    saved = checkpoint.load(tmp_path / checkpoint.CHECKPOINT)
    own, other = (saved[f"{prefix}collector/games/ledger.episodes"]["seed"] for prefix in ("", "process1/"))
    assert (len(own), len(other), len({*own, *other})) == (3, 2, 5)
    with pytest.raises(InputError, match="--jobs cannot change"):
        ppo.train(PPOConfig(resume=tmp_path, jobs=3))
    assert weights(runs.resume("ppo", tmp_path)) == weights(unbroken[0])


def test_fewer_games_than_processes_are_refused():
    with pytest.raises(InputError, match=r"^--games 3 is too few: with --jobs and --overlap .* at least 4$"):
        Learner(config := PPOConfig(games=3, jobs=2, overlap=True), training_scenario(config))


def test_the_processes_share_the_final_evaluation_and_get_the_scores_of_one(unbroken, tmp_path):
    folder = shutil.copytree(unbroken[0], tmp_path / "run")
    ppo.train(PPOConfig(resume=folder, final_games=3, quiet=True))
    alone = comparison.compare(envs.scenario(runs.FLEETS), [f"this run={folder}", "rule"], [1, 2, 3])
    assert json.loads((folder / EVALUATION).read_text()) == json.loads(json.dumps(comparison.summary(alone)))


def test_what_a_process_prints_while_it_starts_changes_no_weight(unbroken, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("print('a banner\\nand more', end='', flush=True)")
    monkeypatch.syspath_prepend(tmp_path)
    assert weights(ppo.train(runs.config("ppo", out=tmp_path / "run", jobs=2, **SETTINGS))) == weights(
        unbroken[0]
    )


def test_torchrun_gives_the_weights_that_jobs_gives(unbroken, tmp_path):
    config = runs.config("ppo", **SETTINGS)
    flags = flag_words(recipes.flags_of(config))
    torchrun = [
        "torch.distributed.run",
        "--nproc-per-node=2",
        "--rdzv-backend=c10d",
        "--local-addr=127.0.0.1",
    ]
    torchrun += ["--rdzv-endpoint=127.0.0.1:0"]
    command = [sys.executable, "-m", *torchrun, "-m", "train.ppo", *flags, "--out", tmp_path]
    environment = os.environ | {"PYTHONPATH": str(ROOT), "GLOO_SOCKET_IFNAME": "lo"}
    subprocess.run(command, env=environment, check=True, capture_output=True, timeout=600)
    assert weights(tmp_path) == weights(unbroken[0])


def test_two_processes_take_the_step_that_one_takes_with_both_halves():
    """Threads stand in for the processes, and a barrier for their exchange."""
    rows, barrier, sent, results = torch.arange(8.0).view(4, 2), threading.Barrier(2), [], []

    def all_reduce(tensor):
        sent.append(tensor.clone())
        barrier.wait(60)
        tensor.copy_(sum(sent))

    def step(group):
        weight = torch.ones(2, requires_grad=True)
        optimiser = Optimiser([weight], 1e6, group=group)
        optimiser.learning_rate = 0.1
        (rows[group.index :: group.size] @ weight).square().mean().backward()
        optimiser.step()
        results.append([*weight.tolist(), optimiser.gradient_norm.item()])

    with mock.patch.object(distributed, "all_reduce", all_reduce):
        threads = [threading.Thread(target=step, args=[Group(2, index)]) for index in range(2)]
        for method in threading.Thread.start, threading.Thread.join:
            list(map(method, threads))
    step(Group())
    assert results[0] == results[1] == pytest.approx(results[2])
