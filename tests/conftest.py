import os
import re
from pathlib import Path

import pytest

os.environ.setdefault("OMP_NUM_THREADS", "1")  # the cores go to pytest's workers
os.environ.setdefault("SDL_VIDEODRIVER", "dummy")
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# Ray reads this when it is imported. It then binds loopback, and seeks no route to the internet.
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"


SLOW = (
    "tests/agents/agario/planner",
    "tests/agents/agario/test_fog.py",
    "tests/agents/halite/test_shipped.py",
    "tests/conformance/test_on_gymnasium.py::test_partial_resets",
    "tests/conformance/test_training.py",
    "tests/conformance/test_workers.py",
    "tests/docs/test_examples.py",
    "tests/docs/test_manual.py::test_python_blocks",
    "tests/docs/test_manual.py::test_shell_blocks",
    "tests/docs/test_notebook.py",
    "tests/envs/ants/rules/test_maps.py::test_generated_maps",
    "tests/envs/api/test_sb3_learning.py",
    "tests/envs/core/kernel/test_cache.py",
    "tests/envs/test_game_checks.py",
    "tests/eval/cluster",
    "tests/eval/pages",
    "tests/eval/remote/test_cold_start.py",
    "tests/eval/sequential",
    "tests/eval/timing",
    "tests/eval/viewer/test_controls.py",
    "tests/eval/viewer/test_page.py",
    "tests/eval/workers",
    "tests/faults",
    "tests/fuzz",
    "tests/install",
    "tests/train/evolution",
    "tests/train/studies",
    "tests/train/sweeps",
    "tests/train/test_learning.py",
    "tests/train/test_network_trainers.py",
    "tests/train/test_resume.py",
)
"""The beginnings of the names of the tests that `-m "not slow"` leaves out. So it does those
that run kernels without the compiler."""


def pytest_addoption(parser):
    parser.addoption(
        "--traces",
        type=Path,
        default=Path(__file__).parent / "parity" / "sample",
        help="a folder with a subfolder of traces for each game (default: the committed sample)",
    )
    parser.addoption(
        "--replays",
        type=Path,
        help="a folder of official replays to play again, in place of those under --traces",
    )
    parser.addoption("--kills", type=int, default=3, help="how often tests/faults kills each command")


def pytest_make_parametrize_id(val, argname):
    """Workers must agree on the tests' names, and compressed bytes may hold the time."""
    return argname if isinstance(val, bytes) else None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """With `-n`, one worker gets all tests of a game, so that no two compile the same code."""
    for item in items:
        if item.nodeid.startswith(SLOW) or "without_the_compiler" in item.name:
            item.add_marker(pytest.mark.slow)
        game = re.search("vindinium|snake|ants|agario|halite|toy", item.nodeid)
        item.add_marker(pytest.mark.xdist_group(game[0] if game else item.path.stem))


@pytest.fixture
def one_torch_thread():
    """Small networks are faster so, and their training does not depend on the number of cores."""
    import torch

    before = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(before)
