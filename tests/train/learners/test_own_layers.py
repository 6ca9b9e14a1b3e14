"""What the learners allow a user's own layers."""

import math

import pytest
import torch

import envs
from agents import networks, store
from tests.train import runs


class Ramp(torch.nn.Module):
    """Keeps a table from its first call, as position encodings do."""

    def __init__(self, size):
        super().__init__()
        self.linear, self.table = torch.nn.Linear(size, 8), None

    def forward(self, observations):
        if self.table is None:
            self.table = torch.linspace(1, 2, 8)
        return self.linear(observations.flatten(1)) * self.table


@pytest.mark.parametrize("trainer", ["dqn", "ppo"])
def test_a_layer_may_keep_a_tensor_that_it_made_while_playing(trainer, tmp_path, monkeypatch):
    monkeypatch.setitem(networks.BODIES, "ramp", lambda shape: (Ramp(math.prod(shape)), 8))
    runs.train(trainer, tmp_path, network="ramp", steps=256, validations=1)
    assert store.load(tmp_path / store.LAST).arrays["planes.linear.bias"].any()


def test_own_layers_start_from_the_seed_and_frozen_ones_stay(tmp_path, monkeypatch):
    def body(shape):
        frozen = torch.nn.Linear(shape[0], 8).requires_grad_(False)
        frozen.weight.fill_(0.25)
        layers = torch.nn.Unflatten(1, (1, 8)), torch.nn.Conv1d(1, 2, 3), torch.nn.Flatten()
        return torch.nn.Sequential(frozen, *layers), 12

    monkeypatch.setitem(networks.BODIES, "own", body)
    first, again = (runs.train("ppo", tmp_path / name, network="own", steps=256) for name in "ab")
    assert runs.weights(first) == runs.weights(again)
    for folder in first, runs.train("dqn", tmp_path / "c", init=str(first), steps=256):
        assert (store.load(folder / store.LAST).arrays["planes.0.weight"] == 0.25).all()


@pytest.mark.parametrize(
    ("made", "cause"),
    [
        (torch.nn.Identity(), "must return a torch module and a number"),
        (([torch.nn.Identity()], 96), "must return a torch module and a number"),
        ((torch.nn.Identity(), 8), r"the shape \(2, 96\), not \(2, 8\)"),
    ],
)
def test_a_malformed_network_is_refused_and_leaves_no_folder(made, cause, tmp_path, monkeypatch):
    monkeypatch.setitem(networks.BODIES, "own", lambda shape: made)
    with pytest.raises(envs.InputError, match=cause):
        runs.train("ppo", tmp_path / "run", network="own")
    assert not (tmp_path / "run").exists()


def noisy_body(shape):
    layers = torch.nn.Linear(shape[0], 8), torch.nn.BatchNorm1d(8), torch.nn.Dropout(0.5)
    return torch.nn.Sequential(*layers), 8


@pytest.mark.parametrize("trainer", runs.TRAINERS)
def test_only_gradient_steps_are_in_training_mode(trainer, tmp_path, monkeypatch):
    calls = set()

    def body(shape):
        layers, features = noisy_body(shape)
        layers.register_forward_hook(lambda layers, _, out: calls.add((layers.training, out.requires_grad)))
        return layers, features

    monkeypatch.setitem(networks.BODIES, "noisy", body)
    runs.train(trainer, tmp_path, network="noisy", steps=256, final_games=2)
    assert calls == {(True, True), (False, False)}
    assert store.load(tmp_path / store.LAST).arrays["planes.1.running_mean"].any()


@pytest.mark.parametrize("trainer", ["dqn", "ppo"])
def test_dropout_follows_the_seed_across_a_resumption(trainer, tmp_path, monkeypatch):
    monkeypatch.setitem(networks.BODIES, "noisy", noisy_body)
    before = torch.get_rng_state()
    whole = runs.train(trainer, tmp_path / "whole", network="noisy")
    assert torch.equal(torch.get_rng_state(), before)
    with runs.stopped(0.5):
        runs.train(trainer, tmp_path / "broken", network="noisy")
    assert runs.files(runs.resume(trainer, tmp_path / "broken")) == runs.files(whole)
