import copy

import torch

from train.learners.optimiser import Optimiser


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
