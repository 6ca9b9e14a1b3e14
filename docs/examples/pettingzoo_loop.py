"""Train one policy for all units of both Halite players, with REINFORCE in a plain PettingZoo loop.

Run `python docs/examples/pettingzoo_loop.py [GAMES]`.
"""

import sys
from collections import defaultdict

import numpy as np
import torch
from torch.distributions import Categorical

import envs

# A short game with free ships. At the real price, a short run only learns to build none.
GAME = {"turns": 60, "starting_bank": 0, "ship_cost": 0}
GAMMA = 0.9
FIRST_SEED = 1_000_000  # lower seeds are kept for evaluation and validation


def train(games: int) -> list[float]:
    """Return the players' mean score in each game."""
    torch.manual_seed(0)
    env = envs.parallel_env("halite", **GAME)
    env.reset(seed=FIRST_SEED)
    size, outputs = env.observation_space(env.agents[0]).shape[0], env.action_space(env.agents[0]).n
    network = torch.nn.Sequential(torch.nn.Linear(size, 64), torch.nn.Tanh(), torch.nn.Linear(64, outputs))
    optimiser, scores = torch.optim.Adam(network.parameters(), 3e-3), []

    def policy(observations: list[np.ndarray], masks: list[np.ndarray]) -> Categorical:
        logits = network(torch.as_tensor(np.stack(observations)))
        return Categorical(logits=logits.masked_fill(torch.as_tensor(np.stack(masks)) == 0, -1e9))

    for game in range(games):
        observations, infos = env.reset(seed=FIRST_SEED + game)
        trajectories = defaultdict(list)
        while env.agents:  # the list changes as ships are built and sunk
            inputs = [observations[agent] for agent in env.agents]
            masks = [infos[agent]["action_mask"] for agent in env.agents]
            actions = dict(zip(env.agents, policy(inputs, masks).sample().tolist(), strict=True))
            observations, rewards, _, _, infos = env.step(actions)
            for (agent, action), observation, mask in zip(actions.items(), inputs, masks, strict=True):
                trajectories[agent].append((observation, mask, action, rewards[agent]))
        scores.append(
            float(np.mean(list({info["player"]: info["score"] for info in infos.values()}.values())))
        )

        examples = []
        for trajectory in trajectories.values():
            value = 0.0
            for observation, mask, action, reward in reversed(trajectory):
                value = reward + GAMMA * value
                examples.append((observation, mask, action, value))
        inputs, masks, chosen, returns = map(list, zip(*examples, strict=True))
        advantages = torch.tensor(returns) - np.mean(returns)
        loss = -(policy(inputs, masks).log_prob(torch.tensor(chosen)) * advantages).mean() / (
            advantages.std() + 1
        )
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    return scores


if __name__ == "__main__":
    scores = train(int(sys.argv[1]) if sys.argv[1:] else 300)
    print(f"First games: {np.mean(scores[:20]):,.0f}")
    print(f"Last games: {np.mean(scores[-20:]):,.0f}")
