import numpy as np
import torch

import envs
from tests.libraries import SEED, require

require("tianshou")

from tianshou.algorithm.modelfree.dqn import DQN, DiscreteQLearningPolicy  # noqa: E402
from tianshou.algorithm.multiagent.marl import MultiAgentOffPolicyAlgorithm  # noqa: E402
from tianshou.algorithm.optim import AdamOptimizerFactory  # noqa: E402
from tianshou.data import Collector, VectorReplayBuffer  # noqa: E402
from tianshou.env import DummyVectorEnv, PettingZooEnv  # noqa: E402
from tianshou.utils.net.common import Net  # noqa: E402
from tianshou.utils.torch_utils import policy_within_training_step  # noqa: E402


def test_dqn_learns_from_a_whole_game_of_legal_actions_under_the_true_masks(game):
    torch.manual_seed(0)
    np.random.seed(0)  # noqa: NPY002 (Tianshou explores with it)
    env = PettingZooEnv(envs.aec_env(**game, mask_in_observation=True))
    shape, actions = env.observation_space["observation"].shape, env.action_space
    network = Net(state_shape=shape, action_shape=actions.n, hidden_sizes=[16])
    policy = DiscreteQLearningPolicy(model=network, action_space=actions, eps_training=0.9)
    dqn = DQN(policy=policy, optim=AdamOptimizerFactory(), n_step_return_horizon=len(env.agents))
    algorithm = MultiAgentOffPolicyAlgorithm(algorithms=[dqn] * len(env.agents), env=env)
    buffer, weights = VectorReplayBuffer(1000, 1), next(network.parameters()).clone()
    collector = Collector(algorithm, DummyVectorEnv([lambda: env]), buffer, exploration_noise=True)
    collector.reset(gym_reset_kwargs={"seed": SEED})
    with policy_within_training_step(algorithm.policy):
        returns = collector.collect(n_episode=1).returns[0]
        algorithm.update(buffer, sample_size=64)
    assert not torch.equal(weights, next(network.parameters()))

    twin, totals = envs.aec_env(**game), dict.fromkeys(env.agents, 0.0)
    twin.reset(seed=SEED)
    for step in buffer[: len(buffer)]:
        observation, _, _, _, info = twin.last()
        assert step.obs.agent_id == twin.agent_selection and np.array_equal(step.obs.obs, observation)
        assert np.array_equal(step.obs.mask, info["action_mask"]) and info["action_mask"][step.act]
        twin.step(step.act)
        totals = {name: total + twin.rewards[name] for name, total in totals.items()}
    assert len(twin.batch.finished) == 1 and np.allclose(returns, list(totals.values()))
