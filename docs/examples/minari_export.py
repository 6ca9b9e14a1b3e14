"""Record an agent's games as a Minari data set, and read it back.

pip install "minari[arrow]"
python minari_export.py
"""

import gymnasium as gym
import minari
import numpy as np
from minari.data_collector import EpisodeBuffer

import agents


def episode(env, agent, seed):
    batch = env.unwrapped.batch
    agent.start(1)
    observation, over, steps = env.reset(seed=seed)[0], False, []
    observations = [observation]
    while not over:
        action = agent.act(batch.sight, batch.rows)[0]
        observation, reward, terminated, truncated, _ = env.step(action)
        over = terminated or truncated
        observations.append(observation)
        steps.append((action, reward, terminated, truncated))
    actions, rewards, terminations, truncations = map(np.array, zip(*steps, strict=True))
    ends = {"terminations": terminations, "truncations": truncations}
    return EpisodeBuffer(
        seed=seed, observations=np.array(observations), actions=actions, rewards=rewards, **ends
    )


def export(name="ga", seeds=range(1_000_000, 1_000_100)):
    """Record the agent's games, and return the name of the new data set.

    Minari stores data sets in MINARI_DATASETS_PATH, by default ~/.minari, and never overwrites one.
    """
    env = gym.make("envs:contestgym/HaliteSolo-v0")
    agent = agents.load(name, env.unwrapped.batch.scenario)
    episodes, dataset = [episode(env, agent, seed) for seed in seeds], f"contestgym/halite-solo-{name}-v0"
    minari.create_dataset_from_buffers(dataset, episodes, env, env, algorithm_name=name, data_format="arrow")
    return dataset


if __name__ == "__main__":
    games = minari.load_dataset(export())
    print(f"{games.total_steps:,} steps, mean score {np.mean([game.rewards.sum() for game in games]):,.0f}")
