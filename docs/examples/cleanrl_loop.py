"""PPO in one file, on `gym.make_vec` alone: python cleanrl_loop.py"""

import gymnasium as gym
import numpy as np
import torch
from torch import nn
from torch.distributions import Categorical

GAMES, ROLLOUT, MINIBATCH, EPOCHS = 256, 16, 512, 2
GAMMA, LAMBDA, CLIP = 0.97, 0.9, 0.2


def train(iterations=250):
    """Return the mean score of each round of games."""
    torch.manual_seed(0)
    # In same-step mode every step is a real one. This view shows the time, so no game is truncated.
    rewards = {"shaping": 0.9, "gamma": GAMMA, "reward_scale": 0.01}
    games = gym.make_vec("envs:contestgym/HaliteSolo-v0", GAMES, autoreset_mode="SameStep", **rewards)
    inputs, actions = games.single_observation_space.shape[0], games.single_action_space.n
    network = nn.Sequential(
        nn.Linear(inputs, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, actions + 1)
    )
    optimiser = torch.optim.Adam(network.parameters(), 2e-3)

    def judge(observations, masks):
        outputs = network(observations)
        return Categorical(logits=outputs[:, :-1].masked_fill(~masks, -1e9)), outputs[:, -1]

    (observations, info), scores = games.reset(seed=1_000_000), []
    for _ in range(iterations):
        steps = []
        with torch.no_grad():
            for _ in range(ROLLOUT):
                seen = torch.from_numpy(observations), torch.from_numpy(info["action_mask"])
                policy, value = judge(*seen)
                action = policy.sample()
                observations, reward, ended, _, info = games.step(action.numpy())
                outcome = torch.tensor(reward).float(), torch.tensor(~ended)
                steps.append((*seen, action, policy.log_prob(action), value, *outcome))
                if ended.any():
                    scores.append(info["final_info"]["score"][ended].mean())
            next_value = judge(torch.from_numpy(observations), torch.from_numpy(info["action_mask"]))[1]

        *columns, values, paid, goes_on = map(torch.stack, zip(*steps, strict=True))
        advantages, advantage = torch.zeros_like(values), 0
        for step in reversed(range(ROLLOUT)):
            surprise = paid[step] + GAMMA * goes_on[step] * next_value - values[step]
            advantages[step] = advantage = surprise + GAMMA * LAMBDA * goes_on[step] * advantage
            next_value = values[step]

        table = [column.flatten(0, 1) for column in (*columns, advantages, advantages + values)]
        for _ in range(EPOCHS):
            for rows in torch.randperm(GAMES * ROLLOUT).split(MINIBATCH):
                *seen, action, old, advantage, target = (column[rows] for column in table)
                policy, value = judge(*seen)
                ratio = (policy.log_prob(action) - old).exp()
                advantage = (advantage - advantage.mean()) / (advantage.std() + 1e-8)
                gain = torch.min(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage)
                loss = (0.25 * (value - target) ** 2 - gain - 0.01 * policy.entropy()).mean()
                optimiser.zero_grad()
                loss.backward()
                optimiser.step()
    return scores


if __name__ == "__main__":
    torch.set_num_threads(1)
    print("Scores while learning:", np.round(train()))
