import pytest

from tests.envs import toy


@pytest.fixture(autouse=True)
def toy_game():
    with toy.registered():
        yield


@pytest.fixture
def one_torch_thread():
    """Small networks are faster so, and their training does not depend on the number of cores."""
    import torch

    before = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(before)
