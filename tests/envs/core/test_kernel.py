import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]

CALLER = """
import callee
from envs.core.kernel import Compiled

def specialised(module):
    def answer():
        return module.add(1)
    return Compiled(answer, "the answer")

print(specialised(callee).bind()())
"""
CALLEE = """
from constants import STEP
from envs.core.kernel import kernel

@kernel
def add(number):
    return number + STEP
"""
GROWTH = """
import psutil
from envs.core.kernel import Compiled

sizes = []
for _ in range(21):
    Compiled(eval("lambda: 1"))()
    sizes.append(psutil.Process().memory_info().rss)
print((sizes[-1] - sizes[0]) // 20)
"""


def run(folder, **environment):
    environment = {name: value for name, value in os.environ.items() if "NUMBA" not in name} | environment
    done = subprocess.run(
        [sys.executable, "-B", folder / "caller.py"],
        env=environment | {"PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
        check=True,
    )
    return int(done.stdout), "Compiling the answer" in done.stderr


def write(folder):
    for name, text in {"caller": CALLER, "callee": CALLEE, "constants": "STEP = 1"}.items():
        (folder / f"{name}.py").write_text(text)


def test_the_cache_is_used_and_never_stale(tmp_path):
    write(tmp_path)
    assert run(tmp_path) == (2, True)
    assert run(tmp_path) == (2, False)
    (tmp_path / "constants.py").write_text("STEP = 5")
    assert run(tmp_path) == (6, True)
    (tmp_path / "callee.py").write_text(CALLEE.replace("+", "-"))
    assert run(tmp_path) == (-4, True)
    assert len(list(tmp_path.glob("__pycache__/*.nbi"))) == 1


@pytest.mark.parametrize("mode", [0o700, 0o777, None], ids=["private", "shared", "blocked"])
def test_without_a_home_code_is_kept_only_in_a_private_folder(mode, tmp_path):
    write(tmp_path)
    blocked, temporary = tmp_path / "__pycache__", tmp_path / f"contestgym-{os.getuid()}"
    blocked.touch()  # a file in a folder's place stops root too
    temporary.mkdir() if mode else temporary.touch()
    temporary.chmod(mode or 0o700)
    assert run(tmp_path, HOME=str(blocked), XDG_CACHE_HOME=str(blocked), TMPDIR=str(tmp_path)) == (2, True)
    assert len(list(tmp_path.rglob("*.nbi"))) == (mode == 0o700)


def test_a_user_whom_the_system_does_not_know_gets_no_folder_named_tilde(tmp_path, monkeypatch):
    write(tmp_path)
    (tmp_path / "caller.py").write_text(f"import pwd\npwd.getpwuid = {{}}.__getitem__\n{CALLER}")
    (tmp_path / "__pycache__").touch()
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("HOME", raising=False), monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    assert run(tmp_path, TMPDIR=str(tmp_path)) == (2, True)
    assert list(tmp_path.glob("contestgym-*/*/*.nbi")) and not (tmp_path / "~").exists()


def test_compiling_leaks_no_optimisation_passes(tmp_path):
    (tmp_path / "caller.py").write_text(GROWTH)
    assert run(tmp_path)[0] < 400_000  # bytes for each function
