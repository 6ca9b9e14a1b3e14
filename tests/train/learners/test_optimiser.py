import copy

import pytest
import torch

from train.learners.optimiser import MOMENTUM, Optimiser


def test_the_steps_are_those_of_torchs_adam_with_clipping():
    ours = torch.nn.Sequential(torch.nn.Linear(4, 8), torch.nn.Linear(8, 1))
    ours[0].bias.requires_grad_(False)
    theirs = copy.deepcopy(ours)
    optimiser = Optimiser(ours.parameters(), max_norm=1)
    optimiser.learning_rate = 0.01
    adam = torch.optim.Adam(theirs.parameters(), 0.01, eps=1e-5, fused=True)
    inputs = torch.randn(16, 4, generator=torch.Generator().manual_seed(0))
    for size in (0.01, 100, 1):
        (size * ours(inputs).square().mean()).backward()
        optimiser.step()
        adam.zero_grad()
        (size * theirs(inputs).square().mean()).backward()
        torch.nn.utils.clip_grad_norm_(theirs.parameters(), 1, foreach=True)
        adam.step()
    assert all(map(torch.equal, ours.parameters(), theirs.parameters()))
    assert not optimiser.has_diverged


def test_a_nan_gradient_is_remembered():
    weight = torch.ones(2, requires_grad=True)
    optimiser = Optimiser([weight], max_norm=1)
    for factor in torch.nan, 1:
        (weight.sum() * factor).backward()
        optimiser.step()
    assert optimiser.has_diverged


@pytest.mark.parametrize("shape", [(8, 30), (30, 8), (6, 2, 3, 3)])
def test_muons_steps_are_those_of_torchs_muon(shape):
    ours, bias = torch.zeros(shape, requires_grad=True), torch.zeros(1, requires_grad=True)
    theirs = torch.zeros_like(ours.flatten(1), requires_grad=True)
    optimiser = Optimiser([ours, bias], max_norm=1e6, by_muon=[ours])
    optimiser.learning_rate = 0.01
    muon = torch.optim.Muon([theirs], 0.01, 0, MOMENTUM, adjust_lr_fn="match_rms_adamw")
    for gradient in torch.randn(3, *shape, generator=torch.Generator().manual_seed(0)):
        ours.grad, bias.grad, theirs.grad = gradient.clone(), torch.ones(1), gradient.flatten(1).clone()
        optimiser.step()
        muon.step()
    assert (ours.flatten(1) - theirs).norm() < 0.03 * theirs.norm()  # theirs computes in bfloat16
