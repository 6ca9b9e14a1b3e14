"""Weights & Biases, offline and with its error reporting and telemetry off, so that it contacts no host."""

import os
import subprocess
import sys
from importlib.util import find_spec

import pytest

from tests import ROOT
from tests.train import runs

pytestmark = pytest.mark.skipif(not find_spec("wandb"), reason="needs wandb")

SCRIPT = """
from pathlib import Path
import wandb
from tests.train import runs
from train import ppo

settings = wandb.Settings(x_disable_stats=True, x_disable_meta=True, console="off")
with wandb.init(sync_tensorboard={syncs}, settings=settings):
    ppo.train(runs.config("ppo", out=Path("run")), on_log=None if {syncs} else wandb.log)
"""


@pytest.mark.parametrize("syncs", [True, False], ids=["sync_tensorboard", "on_log"])
def test_wandb_records_every_validation(syncs, tmp_path):
    offline = {"WANDB_MODE": "offline", "WANDB_ERROR_REPORTING": "false", "PYTHONPATH": str(ROOT)}
    folders = {f"WANDB_{name}": str(tmp_path) for name in ("DIR", "CACHE_DIR", "CONFIG_DIR", "DATA_DIR")}
    command = [sys.executable, "-c", SCRIPT.format(syncs=syncs)]
    subprocess.run(command, cwd=tmp_path, env=os.environ | offline | folders, check=True)
    (log,) = tmp_path.glob("wandb/offline-*/*.wandb")
    validations = runs.curve(tmp_path / "run", "score/validation_sampled")
    assert log.read_bytes().count(b"score/validation_sampled") >= len(validations) == 4
