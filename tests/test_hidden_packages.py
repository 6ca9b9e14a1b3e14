"""A user's own file or folder may have the name of one of our packages."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import envs


def run(folder, own, *args, text=""):
    (folder / own).parent.mkdir(exist_ok=True)
    (folder / own).write_text(text)
    variables = os.environ | {"PYTHONPATH": str(Path(envs.__file__).parents[1])}
    return subprocess.run([sys.executable, *args], cwd=folder, env=variables, capture_output=True, text=True)


def line_for(folder, own):
    place = folder.resolve() / Path(own).parts[0]
    return f"{place} hides contestgym's package '{place.stem}'"


@pytest.mark.parametrize(
    ("own", "args"),
    [
        ("agents.py", ["-m", "eval.compare"]),
        ("agents/__init__.py", ["-m", "train.ppo"]),
        ("envs.py", ["-m", "eval.play"]),
        ("envs/__init__.py", ["-m", "train.ga"]),
        ("eval.py", ["-m", "train.dqn"]),
        ("agents.py", ["-c", "import envs, agents; agents.load"]),
        ("agents.py", ["-c", "import envs; from agents import store"]),
        ("eval.py", ["-c", "import envs; from eval.games import play"]),
        ("train/__init__.py", ["-c", "import envs, train.ppo"]),
    ],
)
def test_one_line_says_which_file_hides_which_package(own, args, tmp_path):
    ended = run(tmp_path, own, *args)
    assert ended.returncode and len(ended.stderr.splitlines()) == 1
    assert line_for(tmp_path, own) in ended.stderr


def test_a_script_that_is_run_in_place_of_a_command_says_so_when_it_imports_envs(tmp_path):
    ended = run(tmp_path, "train.py", "-m", "train.ppo", text="import envs; print('trained')")
    assert line_for(tmp_path, "train.py") in ended.stderr and not ended.stdout


@pytest.mark.parametrize(
    ("own", "code"),
    [("envs.py", "import agents"), ("agents.py", "import envs; envs.batch('halite', opponents='rule')")],
)
def test_an_exception_says_it_too(own, code, tmp_path):
    assert line_for(tmp_path, own) in run(tmp_path, own, "-c", code).stderr.splitlines()[-1]


@pytest.mark.parametrize(
    ("own", "code"), [("train.py", "import agents, eval"), ("agents.py", "import envs, agents, eval.games")]
)
def test_a_program_that_needs_no_hidden_package_runs_without_a_word(own, code, tmp_path):
    ended = run(tmp_path, own, "-c", code)
    assert (ended.returncode, ended.stderr) == (0, "")


def test_an_error_in_the_users_own_file_keeps_its_traceback(tmp_path):
    stderr = run(tmp_path, "agents.py", "-c", "import envs, agents; agents.Mine").stderr
    assert "Traceback" in stderr and "hides" not in stderr
