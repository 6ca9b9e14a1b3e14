"""How a user's weights lie in memory changes neither what is learnt nor what is stored."""

import numpy as np
import pytest
import torch

from agents import networks, store
from tests.train import runs

LAYOUTS = {
    "channels_last": lambda weight: weight.contiguous(memory_format=torch.channels_last),
    "strided": lambda weight: torch.stack([weight, weight], -1)[..., 0],
}


def body(arranged):
    def make(shape):
        convolution = torch.nn.Conv2d(2, 3, 2)
        convolution.weight = torch.nn.Parameter(arranged(convolution.weight.detach()))
        first = torch.nn.Linear(shape[0], 18), torch.nn.Unflatten(1, (2, 3, 3))
        return torch.nn.Sequential(*first, convolution, torch.nn.Flatten()), 12

    return make


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_resumed_run_stores_the_weights_that_a_contiguous_network_learns(layout, tmp_path, monkeypatch):
    monkeypatch.setitem(networks.BODIES, "own", body(torch.clone))
    plain = runs.train("ppo", tmp_path / "plain", network="own", steps=256)
    monkeypatch.setitem(networks.BODIES, "own", body(LAYOUTS[layout]))
    with runs.stopped(0.5):
        runs.train("ppo", tmp_path / "odd", network="own", steps=256)
    odd = store.load(runs.resume("ppo", tmp_path / "odd") / store.LAST).arrays
    for name, array in store.load(plain / store.LAST).arrays.items():
        np.testing.assert_allclose(odd[name], array, atol=1e-5, err_msg=name)
