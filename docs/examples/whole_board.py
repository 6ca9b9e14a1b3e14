"""A fully convolutional policy with an action for each cell, trained by PPO on its team's reward.

python whole_board.py [--device cuda]
"""

import argparse

import numpy as np
import torch
from torch import nn
from torch.distributions import Categorical

import envs

SCENARIO = "snake:size=10,walls=0,balance=20,snakes=3,start_length=1,turns=8"
GAMES, ROLLOUT, WIDTH = 32, 4, 16
GAMMA, LAMBDA, CLIP, EPOCHS = 0.8, 0.6, 0.2, 2


def convolutions(planes, outputs):
    first, second = nn.Conv2d(planes, WIDTH, 3, padding=1), nn.Conv2d(WIDTH, WIDTH, 3, padding=1)
    return nn.Sequential(first, nn.ReLU(), second, nn.ReLU(), nn.Conv2d(WIDTH, outputs, 1))


def train(iterations=150, device="cpu"):
    """Train both seats of each game, and return their mean score in each set of games that ended together."""
    torch.manual_seed(0)
    batch = envs.batch(SCENARIO, GAMES, seed=1_000_000)
    batch.track_teams()
    scenario, scores = batch.scenario, []
    actor = convolutions(scenario.board_layout.shape[0], len(scenario.game.actions)).to(device)
    critic = convolutions(scenario.state_layout.shape[0], 1).to(device)
    optimiser = torch.optim.Adam([*actor.parameters(), *critic.parameters()], 5e-3)

    def tensor(array):  # a copy, since the batch overwrites its arrays
        return torch.tensor(np.ascontiguousarray(array), device=device)

    def observe():
        """The boards and the states by team, and each row's team, cell and mask."""
        rows, states = batch.rows, np.stack([batch.states(seat) for seat in range(scenario.seats)], axis=1)
        boards = tensor(batch.boards()).flatten(0, 1) * scenario.board_layout.scale
        states = tensor(states).flatten(0, 1) * scenario.state_layout.scale
        return (
            boards,
            states,
            tensor(rows.game * scenario.seats + rows.player),
            tensor(batch.cells()),
            tensor(rows.mask),
        )

    def policy_and_value(boards, states, team, cells, mask):
        logits = actor(boards)[team, :, cells[:, 0], cells[:, 1]]
        return Categorical(logits=logits.masked_fill(~mask, -1e9)), 10 * critic(states).mean(dim=(1, 2, 3))

    seen = observe()
    for _ in range(iterations):
        # Collect a rollout. The critic sees the time, so for it the turn limit is an end like any other.
        steps = []
        with torch.no_grad():
            for _ in range(ROLLOUT):
                policy, value = policy_and_value(*seen)
                action = policy.sample()
                finished = batch.step(action.cpu().numpy())[2]
                reward, terminated, truncated = (tensor(column).flatten() for column in batch.teams)
                steps.append(
                    (seen, action, policy.log_prob(action), value, reward.float(), ~(terminated | truncated))
                )
                seen = observe()
                if len(finished):
                    scores.append(finished.scores.mean())
            next_value, advantage = policy_and_value(*seen)[1], 0

        # Compute each team's advantages, by generalised advantage estimation.
        samples = []
        for inputs, action, log_prob, value, reward, continues in reversed(steps):
            advantage = reward + GAMMA * continues * (next_value + LAMBDA * advantage) - value
            samples.append((inputs, action, log_prob, advantage, advantage + value))
            next_value = value

        # Update both networks. Every unit gets the advantage of its team.
        for inputs, action, old_log_prob, advantage, target in samples * EPOCHS:
            policy, value = policy_and_value(*inputs)
            ratio = (policy.log_prob(action) - old_log_prob).exp()
            shared = ((advantage - advantage.mean()) / (advantage.std() + 1e-8))[inputs[2]]
            objective = torch.min(ratio * shared, ratio.clamp(1 - CLIP, 1 + CLIP) * shared)
            loss = ((value - target) ** 2).mean() - (objective + 0.01 * policy.entropy()).mean()
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
    return scores


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu", help="where torch computes, such as cuda")
    torch.set_num_threads(1)
    print("Scores while learning:", np.round(train(device=parser.parse_args().device)[::5], 1))
