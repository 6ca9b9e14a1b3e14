"""Train one policy for all snakes of both players with RLlib's PPO, through the PettingZoo environment.

Install `".[rllib]"`, start a Ray cluster as docs/reference/experiments.md says, and run
`python docs/examples/rllib_fleet.py ADDRESS [ITERATIONS]`.
"""

import sys

import numpy as np
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core import Columns
from ray.rllib.core.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.rllib.env.wrappers.pettingzoo_env import ParallelPettingZooEnv
from torch import nn

import envs
from eval import cluster

TURNS, GAMES_PER_ITERATION, WIDTH = 50, 2, 64
GAME = {"name": "snake", "turns": TURNS, "snakes": 6, "max_units": 6}
FIRST_SEED = 1_000_000  # lower seeds are kept for evaluation and validation


class Fleets(ParallelPettingZooEnv):
    def __init__(self, settings):
        super().__init__(envs.parallel_env(**settings, mask_in_observation=True))


class MaskedPolicy(TorchRLModule, ValueFunctionAPI):
    def setup(self):
        size = self.observation_space["observation"].shape[0]
        self.logits, self.value = (
            nn.Sequential(nn.Linear(size, WIDTH), nn.ReLU(), nn.Linear(WIDTH, outputs))
            for outputs in (self.action_space.n, 1)
        )

    def _forward(self, batch, **_):
        observation, mask = batch[Columns.OBS]["observation"], batch[Columns.OBS]["action_mask"]
        return {Columns.ACTION_DIST_INPUTS: self.logits(observation).masked_fill(mask == 0, -1e9)}

    def compute_values(self, batch, embeddings=None):
        return self.value(batch[Columns.OBS]["observation"]).squeeze(-1)


def log_score(*, episode, metrics_logger, **_):
    score = np.mean([info["score"] for info in episode.get_infos(-1).values()])
    metrics_logger.log_value("score", score, window=GAMES_PER_ITERATION)


def train(iterations: int, seed: int = 0) -> list[float]:
    """Return the players' mean score in each iteration's games."""
    algorithm = (
        PPOConfig()
        .environment(Fleets, env_config=GAME)
        .multi_agent(policies={"unit"}, policy_mapping_fn=lambda *_, **__: "unit")
        .rl_module(rl_module_spec=RLModuleSpec(MaskedPolicy))
        .env_runners(num_env_runners=0)  # raise this to play on the cluster's other cores
        .training(gamma=0.8, lambda_=0.7, lr=3e-3, use_kl_loss=False, entropy_coeff=0.01)
        .training(train_batch_size_per_learner=GAMES_PER_ITERATION * TURNS, minibatch_size=100, num_epochs=2)
        .callbacks(on_episode_end=log_score)
        .debugging(seed=FIRST_SEED + seed)
        .build_algo()
    )
    try:
        return [algorithm.train()["env_runners"]["score"] for _ in range(iterations)]
    finally:
        algorithm.stop()


if __name__ == "__main__":
    with cluster.connected(sys.argv[1]):
        scores = train(int(sys.argv[2]) if sys.argv[2:] else 30)
    print(f"First games: {np.mean(scores[:2]):.1f}")
    print(f"Last games: {np.mean(scores[-5:]):.1f}")
