import os
from pathlib import Path

import pytest

os.environ.setdefault("SDL_VIDEODRIVER", "dummy")
# Ray reads this when it is imported. It then binds loopback, and seeks no route to the internet.
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"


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


@pytest.fixture
def one_torch_thread():
    """Small networks are faster so, and their training does not depend on the number of cores."""
    import torch

    before = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(before)
