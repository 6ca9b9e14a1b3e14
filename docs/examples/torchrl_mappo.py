"""Train a player's snakes against the scripted bot with TorchRL's MAPPO, through the PettingZoo environment.

Install `".[libraries]"`, and run `python docs/examples/torchrl_mappo.py [ITERATIONS]`.
"""

import sys

import torch
from tensordict.nn import TensorDictModule
from torch import nn
from torchrl.collectors import Collector
from torchrl.envs import PettingZooWrapper
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor
from torchrl.objectives.multiagent import MAPPOLoss

import envs

TURNS, GAMES_PER_ITERATION, MINIBATCH_TURNS, EPOCHS, WIDTH = 50, 2, 50, 4, 64
GAME = {"turns": TURNS, "snakes": 6, "max_units": 6, "opponents": "rule"}
FIRST_SEED = 1_000_000  # lower seeds are kept for evaluation and validation
TEAM = "learner"  # TorchRL's group of the agents learner_0, learner_1 and so on


class CentralCritic(nn.Module):
    """Values each place from its own observation and from the whole board, which no snake sees."""

    def __init__(self, observation_size: int, state_planes: int) -> None:
        super().__init__()
        self.board = nn.Sequential(nn.AdaptiveAvgPool2d(4), nn.Flatten(-3), nn.Linear(16 * state_planes, 16))
        self.value = MLP(observation_size + 16, 1, num_cells=[WIDTH])

    def forward(self, observations: torch.Tensor, state: torch.Tensor) -> torch.Tensor:
        board = self.board(state).unsqueeze(-2).expand(*observations.shape[:-1], -1)
        return self.value(observations, board)


def train(iterations: int, seed: int = 0) -> list[float]:
    """Return the learner's mean score in each iteration's games."""
    torch.manual_seed(seed)
    game = envs.parallel_env("snake", **GAME)
    env = PettingZooWrapper(game, return_state=True, seed=FIRST_SEED + seed)
    size, actions = game.observation_space("learner_0").shape[0], int(game.action_space("learner_0").n)
    observation, logits, value = (TEAM, "observation"), (TEAM, "logits"), (TEAM, "state_value")
    actor = ProbabilisticActor(
        TensorDictModule(MLP(size, actions, num_cells=[WIDTH]), [observation], [logits]),
        in_keys={"logits": logits, "mask": (TEAM, "action_mask")},
        out_keys=[env.action_key],
        distribution_class=MaskedCategorical,
        return_log_prob=True,
    )
    critic = TensorDictModule(CentralCritic(size, game.state_space.shape[0]), [observation, "state"], [value])

    loss = MAPPOLoss(actor, critic)
    loss.set_keys(action=env.action_key, reward=env.reward_key, value=value)
    loss.set_keys(done=(TEAM, "done"), terminated=(TEAM, "terminated"))
    loss.make_value_estimator(gamma=0.8, lmbda=0.7)
    loss.loss_mask_key = "decides"  # empty places teach nothing
    optimiser, scores = torch.optim.Adam(loss.parameters(), 3e-3), []

    turns = GAMES_PER_ITERATION * TURNS
    for batch in Collector(env, actor, frames_per_batch=turns, total_frames=iterations * turns):
        scores.append(batch["next", TEAM, "info", "score"][batch["next", "done"].flatten()].mean().item())
        batch["decides"] = batch[TEAM, "info", "decides"].bool()
        with torch.no_grad():
            loss.value_estimator(batch)
        for _ in range(EPOCHS):
            for chosen in torch.randperm(turns).split(MINIBATCH_TURNS):
                terms = loss(batch[chosen])
                optimiser.zero_grad()
                (terms["loss_objective"] + terms["loss_critic"] + terms["loss_entropy"]).backward()
                optimiser.step()
    return scores


if __name__ == "__main__":
    scores = torch.tensor(train(int(sys.argv[1]) if sys.argv[1:] else 60))
    print(f"First games: {scores[:2].mean():.1f}")
    print(f"Last games: {scores[-5:].mean():.1f}")
