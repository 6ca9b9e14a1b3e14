import os
import subprocess
import sys

import pytest

from tests import ROOT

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
FIELDS = """
from pair import Pair
from envs.core.kernel import Compiled

@Compiled
def first(pair):
    return pair.a

print(first(Pair(1, 2)))
"""
TYPES = """
import os
import numpy as np
from envs.core.kernel import Compiled

@Compiled
def first(array):
    return float(array[0])

array = np.array([255], np.uint8).view(os.environ["KIND"])
print(int(first.bind(array)(array)))
"""
SHARED = """
import os
import numba
from numba.core import event
import callee
from envs.core.kernel import Compiled, progress

OFFSET, progress.SECONDS = int(os.environ["OFFSET"]), 0

def answer():
    return callee.add(OFFSET + 0)

with event.install_recorder("numba:compile") as compiled:
    assert Compiled(answer, "the answer")() == numba.njit(answer)() == OFFSET + 1
print(sum(step.is_start and step.data["dispatcher"].py_func.__name__ == "add" for _, step in compiled.buffer))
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


def started(folder, **environment):
    environment = {name: value for name, value in os.environ.items() if "NUMBA" not in name} | environment
    return subprocess.run(
        [sys.executable, "-B", folder / "caller.py"],
        env=environment | {"PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
        check=True,
    )


def run(folder, **environment):
    done = started(folder, **environment)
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


def test_a_kernel_is_compiled_once_for_all_its_callers_and_processes(tmp_path):
    write(tmp_path)
    (tmp_path / "caller.py").write_text(SHARED)
    assert [run(tmp_path, OFFSET=offset) for offset in "12"] == [(1, True), (0, True)]


def test_python_may_also_call_a_kernel_that_is_stored_for_its_callers(tmp_path):
    write(tmp_path)
    (tmp_path / "caller.py").write_text(CALLER.replace("bind()()", "bind()() + Compiled(callee.add)(5)"))
    assert [run(tmp_path)[0] for _ in range(2)] == [8, 8]


def test_a_wait_shows_its_progress(tmp_path):
    write(tmp_path)
    (tmp_path / "caller.py").write_text(SHARED)
    assert "Compiling the answer: 1 of at most 2 kernels are done." in started(tmp_path, OFFSET="1").stderr


def test_a_stored_kernel_can_print(tmp_path):
    write(tmp_path)
    (tmp_path / "callee.py").write_text(
        CALLEE.replace("    return", "    print('adding', number)\n    return")
    )
    for number in 1, 1, 2:
        (tmp_path / "caller.py").write_text(CALLER.replace("add(1)", f"add({number})"))
        assert started(tmp_path).stdout == f"adding {number}\n{number + 1}\n"


def test_a_new_comment_compiles_nothing(tmp_path):
    write(tmp_path)
    run(tmp_path)
    (tmp_path / "callee.py").write_text(f"# a remark\n{CALLEE}")
    assert run(tmp_path) == (2, False)


def test_a_kernel_without_a_file_is_never_stale(tmp_path):
    write(tmp_path)
    for sign, answer in ("+", 2), ("-", 0):
        (tmp_path / "callee.py").write_text(f"exec({CALLEE.replace('+', sign)!r})")
        assert run(tmp_path) == (answer, True)


def test_a_file_edited_while_a_job_runs_does_not_get_that_jobs_code(tmp_path):
    write(tmp_path)
    edit = f"open(callee.__file__, 'w').write({CALLEE.replace('+', '-')!r})\nprint("
    (tmp_path / "caller.py").write_text(CALLER.replace("print(", edit))
    assert [run(tmp_path)[0] for _ in range(2)] == [2, 0]


def test_tuples_that_differ_only_in_the_order_of_their_fields_get_their_own_code(tmp_path):
    (tmp_path / "caller.py").write_text(FIELDS)
    for fields, answer in ("a b", 1), ("b a", 2):
        (tmp_path / "pair.py").write_text(f"import collections as c\nPair = c.namedtuple('Pair', '{fields}')")
        assert run(tmp_path)[0] == answer


@pytest.mark.parametrize("damage", [lambda old: old[:200], lambda old: old[:900].ljust(len(old), b"\0")])
def test_a_damaged_entry_is_compiled_again(damage, tmp_path):
    write(tmp_path)
    run(tmp_path)
    for entry in tmp_path.rglob("*.nbc"):
        entry.write_bytes(damage(entry.read_bytes()))
    assert [run(tmp_path), run(tmp_path)] == [(2, True), (2, False)]


def test_code_for_other_types_is_never_loaded_whatever_order_two_jobs_wrote_in(tmp_path):
    (tmp_path / "caller.py").write_text(TYPES)
    assert [run(tmp_path, KIND=kind)[0] for kind in ("int8", "uint8")] == [-1, 255]
    one, other = entries = list(tmp_path.rglob("*.nbc"))
    for entry, content in zip(entries, [other.read_bytes(), one.read_bytes()], strict=True):
        entry.write_bytes(content)
    assert [run(tmp_path, KIND=kind)[0] for kind in ("int8", "uint8")] == [-1, 255]


def test_a_full_disk_costs_only_time_and_leaves_no_file(tmp_path):
    write(tmp_path)
    limit = "import resource\nresource.setrlimit(resource.RLIMIT_FSIZE, (99, 99))"
    (tmp_path / "caller.py").write_text(limit + CALLER)
    assert run(tmp_path, NUMBA_CACHE_DIR=str(tmp_path)) == (2, True)
    assert not list(tmp_path.rglob("*.nbc"))


def test_other_cpus_pythons_and_options_keep_their_own_entries_side_by_side(tmp_path):
    write(tmp_path)
    version = "import os, sys\nsys.implementation.cache_tag = os.environ.get('TAG', 'this')"
    (tmp_path / "caller.py").write_text(version + CALLER)
    machines = [{}, {"NUMBA_CPU_NAME": "generic"}, {"TAG": "other"}, {"NUMBA_BOUNDSCHECK": "1"}]
    assert [run(tmp_path, **machine) for machine in machines] == [(2, True)] * 4
    assert [run(tmp_path, **machine) for machine in machines] == [(2, False)] * 4


def test_only_entries_long_unused_are_deleted(tmp_path):
    write(tmp_path)
    (tmp_path / "__pycache__").mkdir()
    old, recent = (tmp_path / "__pycache__" / name for name in ("old.nbc", "recent.nbc"))
    old.touch(), recent.touch(), os.utime(old, (0, 0))
    run(tmp_path)
    assert recent.exists() and not old.exists()


@pytest.mark.parametrize("mode", [0o700, 0o777, None], ids=["private", "shared", "blocked"])
def test_without_a_home_code_is_kept_only_in_a_private_folder(mode, tmp_path):
    write(tmp_path)
    blocked, temporary = tmp_path / "__pycache__", tmp_path / f"contestgym-{os.getuid()}"
    blocked.touch()  # a file in a folder's place stops root too
    temporary.mkdir() if mode else temporary.touch()
    temporary.chmod(mode or 0o700)
    assert run(tmp_path, HOME=str(blocked), XDG_CACHE_HOME=str(blocked), TMPDIR=str(tmp_path)) == (2, True)
    assert any(tmp_path.rglob("*.nbc")) == (mode == 0o700)


def test_a_user_whom_the_system_does_not_know_gets_no_folder_named_tilde(tmp_path, monkeypatch):
    write(tmp_path)
    (tmp_path / "caller.py").write_text(f"import pwd\npwd.getpwuid = {{}}.__getitem__\n{CALLER}")
    (tmp_path / "__pycache__").touch()
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("HOME", raising=False), monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    assert run(tmp_path, TMPDIR=str(tmp_path)) == (2, True)
    assert list(tmp_path.glob("contestgym-*/*.nbc")) and not (tmp_path / "~").exists()


def test_compiling_leaks_no_optimisation_passes(tmp_path):
    (tmp_path / "caller.py").write_text(GROWTH)
    assert run(tmp_path)[0] < 400_000  # bytes for each function
