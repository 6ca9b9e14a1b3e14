"""A researcher copies a trainer's file, changes it, and runs the copy."""

import runpy
import shlex
import sys
from pathlib import Path

import pytest

from agents import store
from tests import ROOT
from tests.train import runs
from train.config import PPOConfig
from train.recipes import configure

FLAGS = f"--env {runs.SOLO} --steps 640 --games 16 --hidden 16 --batch-size 64 --gamma 0.9"
FLAGS += " --validations 1 --validation-games 2 --final-games 0"
OWN_FLAGS = {"ppo": "--rollout 64", "imitate": "--rollout 64", "dqn": "--learning-starts 100"}
OWN_CONFIG = """
from dataclasses import dataclass
from train import config

@dataclass(frozen=True)
class PPOConfig(config.PPOConfig):
    value_scale: float = 2.0
"""


@pytest.fixture
def python(tmp_path, monkeypatch):
    """Runs a command such as `python my_ppo.py --seed 1` in this process, and returns its exit status."""

    def python(command):
        _, *words = shlex.split(command)
        monkeypatch.setattr(sys, "argv", words)
        try:
            runpy.run_path(str(Path(words[0]).absolute()), run_name="__main__")
        except SystemExit as stop:
            return stop.code
        return 0

    monkeypatch.chdir(tmp_path)
    return python


def copy(trainer, changes):
    source = (ROOT / "train" / f"{trainer}.py").read_text()
    for old, new in changes.items():
        assert old in source
        source = source.replace(old, new)
    Path(f"my_{trainer}.py").write_text(source)


@pytest.mark.parametrize("trainer", runs.TRAINERS)
def test_a_copy_with_another_loss_trains_resumes_and_names_itself(trainer, python, capsys):
    copy(trainer, {"functional.huber_loss": "functional.l1_loss"})
    program, flags = f"python my_{trainer}.py", f"{FLAGS} {OWN_FLAGS[trainer]}"
    assert runs.command(trainer, *flags.split(), "--out", "ours") == 0
    assert python(f"{program} {flags} --out whole") == 0
    assert runs.weights(Path("whole")) != runs.weights(Path("ours"))

    command = store.load("whole").command
    assert command.startswith(f"{program} --")
    with runs.stopped(0.5, runs.Crash):
        python(f"{command} --out crashed")
    assert python(f"{program} --resume crashed") == 0
    assert runs.files(Path("crashed")) == runs.files(Path("whole"))
    assert python(f"{program} --resume whole --steps 800") == 0
    assert store.load(Path("whole", store.LAST)).command == f"{command} && {program} --resume RUN --steps 800"

    capsys.readouterr()
    assert runs.command(trainer, "--resume", "whole") == python(f"{program} --resume ours") == 2
    first, second = capsys.readouterr().err.splitlines()
    assert f"trained by my_{trainer}.py" in first and f"trained by train.{trainer}" in second


def test_the_usage_line_of_a_copy_names_the_copy(python, capsys):
    copy("ppo", {})
    assert python("python my_ppo.py --help") == 0
    assert "usage: python my_ppo.py " in capsys.readouterr().out
    assert runs.command("ppo", "--help") == 0
    assert "usage: python -m train.ppo " in capsys.readouterr().out


def test_an_interrupted_copy_says_how_to_go_on(python, capsys):
    copy("ppo", {"loop.end_iteration(metrics.means() | fit)": "raise KeyboardInterrupt"})
    assert python(f"python my_ppo.py {FLAGS} --out run") == 130
    assert "Go on with: python my_ppo.py --resume run" in capsys.readouterr().out


def test_a_copy_may_add_a_flag_and_its_run_can_start_ours(python):
    changes = {
        "from train.config import PPOConfig": OWN_CONFIG,
        "= 2 * functional": "= config.value_scale * functional",
    }
    copy("ppo", changes)
    assert python(f"python my_ppo.py {FLAGS} --value-scale 3 --out run") == 0
    assert store.load("run").command.endswith("--value-scale 3.0")
    assert python("python my_ppo.py --resume run --steps 800") == 0
    assert configure(PPOConfig, init="./run").gamma == 0.9
