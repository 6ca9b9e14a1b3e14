"""Train one policy for all units of both Halite players with RLlib's PPO, through the PettingZoo environment.

Install `".[rllib]"`, start a Ray cluster, and run `python docs/examples/rllib_fleet.py ADDRESS [ITERATIONS]`.
"""

import sys

import numpy as np
import torch
from gymnasium.spaces import Box
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core import Columns
from ray.rllib.core.rl_module import RLModuleSpec
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.rllib.env import MultiAgentEnv

import envs
from eval import cluster

# A short game with free ships. At the real price, a short run only learns to build none.
TURNS = 40
FREE_SHIPS = {"starting_bank": 0, "ship_cost": 0, "reward_scale": 0.01}
FIRST_SEED = 1_000_000  # lower seeds are kept for evaluation and validation


class Fleets(MultiAgentEnv):
    """RLlib's own `ParallelPettingZooEnv` knows only the agents of the first turn, and passes on no masks."""

    def __init__(self, settings):
        super().__init__()
        self.game = envs.parallel_env("halite", turns=TURNS, **settings)
        # A player builds at most one ship a turn.
        units = range(2 * TURNS + 2)
        self.possible_agents = [f"player_{player}_unit_{unit}" for player in (0, 1) for unit in units]
        self.reset()
        actions = self.game.action_space(self.agents[0])
        inputs = self.game.observation_space(self.agents[0]).shape[0] + actions.n
        self.action_spaces = dict.fromkeys(self.possible_agents, actions)
        self.observation_spaces = dict.fromkeys(self.possible_agents, Box(-np.inf, np.inf, (inputs,)))

    def reset(self, *, seed=None, options=None):
        observations, infos = self.game.reset(None if seed is None else FIRST_SEED + seed)
        return self._with_masks(observations, infos), infos

    def step(self, actions):
        observations, rewards, ended, truncated, infos = self.game.step(actions)
        ended["__all__"], truncated["__all__"] = not self.game.agents, False
        return self._with_masks(observations, infos), rewards, ended, truncated, infos

    def _with_masks(self, observations, infos):
        self.agents = list(observations)
        return {
            name: np.append(observation, infos[name]["action_mask"])
            for name, observation in observations.items()
        }


class MaskedPolicy(TorchRLModule, ValueFunctionAPI):
    def setup(self):
        self.body = torch.nn.Sequential(torch.nn.Linear(self.observation_space.shape[0], 64), torch.nn.Tanh())
        self.logits, self.value = torch.nn.Linear(64, self.action_space.n), torch.nn.Linear(64, 1)

    def _forward(self, batch, **_):
        observation = batch[Columns.OBS]
        illegal = observation[:, -self.action_space.n :] == 0
        return {Columns.ACTION_DIST_INPUTS: self.logits(self.body(observation)).masked_fill(illegal, -1e9)}

    def compute_values(self, batch, embeddings=None):
        return self.value(self.body(batch[Columns.OBS])).squeeze(-1)


def log_score(*, episode, metrics_logger, **_):
    scores = {info["player"]: info["score"] for info in episode.get_infos(-1).values() if "score" in info}
    metrics_logger.log_value("score", np.mean(list(scores.values())), window=2)


def train(iterations: int, settings: dict = FREE_SHIPS) -> list[float]:
    """Return the players' mean score in each iteration's two games."""
    algorithm = (
        PPOConfig()
        .environment(Fleets, env_config=settings)
        .multi_agent(policies={"unit"}, policy_mapping_fn=lambda *_, **__: "unit")
        .rl_module(rl_module_spec=RLModuleSpec(MaskedPolicy))
        .env_runners(num_env_runners=0)  # raise this to play on the cluster's other cores
        .training(gamma=0.9, lr=1e-3, use_kl_loss=False, vf_loss_coeff=0.01)
        .training(train_batch_size_per_learner=2 * TURNS, minibatch_size=2 * TURNS, num_epochs=1)
        .callbacks(on_episode_end=log_score)
        .debugging(seed=0)
        .build_algo()
    )
    try:
        return [algorithm.train()["env_runners"]["score"] for _ in range(iterations)]
    finally:
        algorithm.stop()


if __name__ == "__main__":
    with cluster.connected(sys.argv[1]):
        scores = train(int(sys.argv[2]) if sys.argv[2:] else 100)
    print(f"First games: {np.mean(scores[:10]):,.0f}")
    print(f"Last games: {np.mean(scores[-10:]):,.0f}")
