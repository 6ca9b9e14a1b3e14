"""PPO in one file, in the style of CleanRL. It needs only `gym.make_vec`.

python cleanrl_loop.py
"""

import gymnasium as gym
import numpy as np
import torch
from torch import nn
from torch.distributions import Categorical

GAMES, ROLLOUT, MINIBATCH, EPOCHS = 256, 16, 512, 2
GAMMA, LAMBDA, CLIP = 0.97, 0.9, 0.2


def train(iterations=250):
    """Train, and return the mean score of each set of games that ended together."""
    torch.manual_seed(0)
    # In same-step mode, no step is spent on a reset. This view shows the time left, so no game is truncated.
    settings = {"shaping": 0.9, "gamma": GAMMA, "reward_scale": 0.01}
    games = gym.make_vec("envs:contestgym/HaliteSolo-v0", GAMES, autoreset_mode="SameStep", **settings)
    features, actions = games.single_observation_space.shape[0], games.single_action_space.n
    network = nn.Sequential(
        nn.Linear(features, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, actions + 1)
    )
    optimiser = torch.optim.Adam(network.parameters(), 2e-3)

    def policy_and_value(observations, masks):
        outputs = network(observations)
        return Categorical(logits=outputs[:, :-1].masked_fill(~masks, -1e9)), outputs[:, -1]

    (observations, info), scores = games.reset(seed=1_000_000), []
    for _ in range(iterations):
        # Collect a rollout.
        steps = []
        with torch.no_grad():
            for _ in range(ROLLOUT):
                inputs = torch.from_numpy(observations), torch.from_numpy(info["action_mask"])
                policy, value = policy_and_value(*inputs)
                action = policy.sample()
                observations, reward, ended, _, info = games.step(action.numpy())
                outcome = torch.tensor(reward).float(), torch.tensor(~ended)
                steps.append((*inputs, action, policy.log_prob(action), value, *outcome))
                if ended.any():
                    scores.append(info["final_info"]["score"][ended].mean())
            inputs = torch.from_numpy(observations), torch.from_numpy(info["action_mask"])
            next_value = policy_and_value(*inputs)[1]

        # Compute the advantages, by generalised advantage estimation.
        *columns, values, rewards, continues = map(torch.stack, zip(*steps, strict=True))
        advantages, advantage = torch.zeros_like(values), 0
        for step in reversed(range(ROLLOUT)):
            td_error = rewards[step] + GAMMA * continues[step] * next_value - values[step]
            advantages[step] = advantage = td_error + GAMMA * LAMBDA * continues[step] * advantage
            next_value = values[step]

        # Update the network with the clipped objective.
        table = [column.flatten(0, 1) for column in (*columns, advantages, advantages + values)]
        for _ in range(EPOCHS):
            for rows in torch.randperm(GAMES * ROLLOUT).split(MINIBATCH):
                *inputs, action, old_log_prob, advantage, target = (column[rows] for column in table)
                policy, value = policy_and_value(*inputs)
                ratio = (policy.log_prob(action) - old_log_prob).exp()
                advantage = (advantage - advantage.mean()) / (advantage.std() + 1e-8)
                objective = torch.min(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage)
                loss = (0.25 * (value - target) ** 2 - objective - 0.01 * policy.entropy()).mean()
                optimiser.zero_grad()
                loss.backward()
                optimiser.step()
    return scores


if __name__ == "__main__":
    torch.set_num_threads(1)
    print("Scores while learning:", np.round(train()))
