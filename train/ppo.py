"""Train a policy with proximal policy optimisation (PPO). No flag is needed.

Examples:
    python -m train.ppo
    python -m train.ppo --view planes --symmetry augment
    python -m train.ppo --env halite --init runs/my-clone --preset fine-tune
    python -m train.ppo --env halite --view grid --jobs 2
    python -m train.ppo --resume runs/my-run --steps 20000000
"""

from train.config import PPOConfig
from train.runs import cli

if __name__ == "__main__":  # before the other imports, so that --help and errors need not wait for torch
    flags = cli.parse(PPOConfig, __doc__)

import copy
import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from agents.networks import RULED_OUT, Network, masked
from agents.networks.sampling import sample_actions
from envs.core.errors import InputError, unknown
from envs.core.kernel import Array
from train.config import OnLog
from train.learners.central_critic import CentralCritic
from train.learners.collector import Collector
from train.learners.device import Download
from train.learners.launch import data_parallel
from train.learners.learner import Learner, training_scenario
from train.learners.loop import Callback, TrainingLoop
from train.learners.metrics import Averages, explained_variance
from train.learners.rollout import Rollout
from train.runs.checkpoint import Parts

KEEP_WEIGHT = 10.0
MAX_GROWTH = 32


@data_parallel
def train(config: PPOConfig, callback: Callback | None = None, on_log: OnLog | None = None) -> Path:
    """Train with PPO, or resume `config.resume`. To change the algorithm, copy this file and run the copy.

    A row is one decision of one unit, and all units share the policy. It departs from standard PPO thus:

    - Illegal actions are masked out.
    - The value loss is a Huber loss, doubled so that it equals the squared error near 0. It is not clipped.
    - Advantages are normalised once for each rollout, by their mean absolute deviation, and then clipped.
    - The entropy bonus falls linearly to 0, as the learning rate does.
    - `--grow-every` makes the rollouts and the batches larger as the run goes on.
    - `--barrier-weight` adds a log barrier that keeps every action possible.
    - `--critic central` mixes the advantage of each unit with that of its team, as MAPPO estimates it.
    - `--kl-weight` adds the KL divergence from the policy of the `--init` network.
    - Actions named by `--keep` get no policy gradient, and a second loss holds their probabilities fixed.

    Args:
        config: The settings. `train.recipes.configure` makes them with the scenario's defaults.
        callback: Called with the `TrainingLoop` after every iteration.
        on_log: Called with the metrics and the step, whenever the run logs any.

    Returns:
        The run's folder, which loads as an agent.
    """
    learner = Learner(config, training_scenario(config))
    network, optimiser, tensor = learner.network, learner.optimiser, learner.tensor
    collector = Collector.for_learner(learner, capacity=2 * config.rollout * int(growth(config, math.inf)))
    kept = tensor(kept_actions(config, learner.scenario.game.actions))
    if config.keep and network.is_recurrent:
        raise InputError("--keep does not work with the network gru")
    if config.kl_weight and (config.init is None or network.is_recurrent):
        raise InputError("--kl-weight needs --init, with any network but gru")
    initial_network = copy.deepcopy(network).requires_grad_(False)
    critic = CentralCritic(config, learner, collector) if config.critic == "central" else None
    checkpointed: Parts = {"first": initial_network, **({"critic": critic} if critic else {})}
    loop = TrainingLoop(learner, collector, __file__, checkpointed, callback=callback, on_log=on_log)

    with loop.running() as folder:
        while not loop.is_finished:
            rng = loop.start_iteration()
            optimiser.learning_rate = config.learning_rate * (1 - loop.progress)
            grown = growth(config, loop.steps)

            # Play a rollout with the current policy. With --overlap, a GPU is still at work on the second
            # half of the games while the first is stepped.
            rollout = Rollout(learner, collector, int(grown * config.rollout))
            while not rollout.is_full:
                policies = [Download(masked(logits, masks).softmax(1)) for logits, masks in rollout.predict()]
                if critic:
                    critic.watch()
                rollout.step(sampled(policy.result(), rng) for policy in policies)

            # Estimate the advantages by GAE, which is in train/learners/buffer.py.
            indices, advantages, returns = rollout.finish(config.gamma, config.gae_lambda)
            fit = explained_variance(returns, advantages)
            advantages = normalised(advantages, config.max_advantage)
            if critic:
                of_teams, team_fit = critic.learn(indices, loop.progress, rng)
                advantages += config.team_weight * (normalised(of_teams, config.max_advantage) - advantages)
                fit |= team_fit

            # Learn from the rollout.
            old_policy = masked(rollout.logits, rollout.masks & ~kept).log_softmax(1)
            old_log_probabilities = old_policy.gather(1, rollout.actions[:, None])[:, 0]
            targets = torch.stack([old_log_probabilities, tensor(advantages), tensor(returns)], 1)
            network.train()
            metrics = Averages()
            batches = rollout.batches(int(grown * config.batch_size), config.epochs, rng)
            for rows, observations, masks, actions, recall in batches:
                old_log_probabilities, advantage, value_targets = targets.index_select(0, rows).unbind(1)
                logits, values = network(observations, recall)

                log_policy = masked(logits, masks & ~kept).log_softmax(1)
                log_probabilities = log_policy.gather(1, actions[:, None])[:, 0]
                log_ratios = log_probabilities - old_log_probabilities
                ratios = log_ratios.where(~kept[actions], 0).exp()
                clipped_ratios = ratios.clamp(1 - config.clip, 1 + config.clip)
                gradient_loss = -torch.minimum(ratios * advantage, clipped_ratios * advantage).mean()

                entropy = -(log_policy.exp() * log_policy).sum(1).mean()
                policy_loss = gradient_loss - config.entropy_weight * (1 - loop.progress) * entropy
                if config.barrier_weight:
                    policy_loss += config.barrier_weight * (1 - loop.progress) * log_barrier(log_policy)
                if config.keep:
                    policy_loss += keep_loss(initial_network, observations, logits, masks, kept)
                if config.kl_weight:
                    log_initial = masked(initial_network(observations)[0], masks & ~kept).log_softmax(1)
                    divergence = (log_policy.exp() * (log_policy - log_initial)).sum(1).mean()
                    policy_loss += config.kl_weight * divergence

                value_loss = 2 * functional.huber_loss(values, value_targets)
                loss = policy_loss + config.value_weight * value_loss
                loss.backward()
                optimiser.step()

                metrics.add(loss=loss, policy_loss=policy_loss, value_loss=value_loss, exploration=entropy)
                metrics.add(policy_gradient_loss=gradient_loss, entropy_loss=-entropy)
                metrics.add(approx_kl=ratios - 1 - ratios.log(), clip_fraction=ratios != clipped_ratios)
            network.eval()
            loop.end_iteration(metrics.means() | fit)
    return folder


def growth(config: PPOConfig, steps: float) -> float:
    """Return how many times their first size the rollout and the batch have after this many steps."""
    return min(1 + steps / config.grow_every, MAX_GROWTH) if config.grow_every else 1


def sampled(probabilities: Array, rng: np.random.Generator) -> Array:
    return sample_actions(probabilities, rng.random(len(probabilities)))


def normalised(advantages: Array, limit: float) -> Array:
    """Centre, scale and clip, so that a few rows, such as a shipyard's among ships, cannot drown the rest."""
    if not len(advantages):
        return advantages
    centred = advantages - advantages.mean()
    deviation = np.abs(centred).mean() * np.sqrt(np.pi / 2)  # of normal data, the standard deviation
    return (centred / (deviation + 1e-8)).clip(-limit, limit).astype(np.float32)


def log_barrier(log_policy: Tensor) -> Tensor:
    """Sum over the actions the mean of `-log(p) - log(1 - p)` in the rows where each is a real choice.

    The entropy's gradient vanishes once a policy is sure. A shipyard that learns early that ships pay would
    then never try to stop buying them.
    """
    with torch.no_grad():  # only the likeliest action can be near 1
        is_open = log_policy > RULED_OUT
        is_open &= is_open.sum(1, keepdim=True) > 1
        weights = is_open / is_open.sum(0).clamp(min=1)
        likeliest = log_policy.argmax(1, keepdim=True)
    others = log_policy.scatter(1, likeliest, -1e9).logsumexp(1, keepdim=True)
    return -(weights * log_policy).sum() - (weights.gather(1, likeliest) * others).sum()


def kept_actions(config: PPOConfig, names: Sequence[str]) -> Array:
    """Return a bool for each of the game's actions, which says whether `--keep` names it."""
    for name in config.keep:
        if name not in names:
            raise unknown("action", name, names)
    if config.keep and config.init is None:
        raise InputError("--keep needs --init: it keeps probabilities of that network")
    return np.isin(names, config.keep)


def keep_loss(initial: Network, observations: Tensor, logits: Tensor, masks: Tensor, kept: Tensor) -> Tensor:
    """The cross-entropy from the initial network, over the kept actions and one class for all others."""
    rows = (masks & kept).any(1).nonzero()[:, 0]
    masks = masks[rows]

    def log_probabilities(logits: Tensor) -> Tensor:
        others = masked(logits, masks & ~kept).logsumexp(1, keepdim=True)
        return torch.cat([masked(logits, masks)[:, kept], others], 1).log_softmax(1)

    targets = log_probabilities(initial(observations[rows])[0]).exp()
    return -KEEP_WEIGHT * (targets * log_probabilities(logits[rows])).sum() / len(logits)


if __name__ == "__main__":
    cli.run(flags, train)
