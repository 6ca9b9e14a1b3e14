"""What the learners allow a user's own layers."""

import math

import pytest
import torch

from agents import networks, store
from tests.train import runs


class Ramp(torch.nn.Module):
    """Keeps a table from its first call, as position encodings do."""

    def __init__(self, size):
        super().__init__()
        self.linear, self.table = torch.nn.Linear(size, 8), None

    def forward(self, codes):
        if self.table is None:
            self.table = torch.linspace(1, 2, 8)
        return self.linear(codes.flatten(1)) * self.table


@pytest.mark.parametrize("trainer", ["dqn", "ppo"])
def test_a_layer_may_keep_a_tensor_that_it_made_while_playing(trainer, tmp_path, monkeypatch):
    monkeypatch.setitem(networks.BODIES, "ramp", lambda shape: (Ramp(math.prod(shape)), 8))
    runs.train(trainer, tmp_path, network="ramp", steps=256, validations=1)
    assert store.load(tmp_path / store.LAST).arrays["planes.linear.bias"].any()
