"""Train a deep Q-network (DQN). No flag is needed.

Examples:
    python -m train.dqn
    python -m train.dqn --seed 1 --reward interval
    python -m train.dqn --preset paper
    python -m train.dqn --env halite:players=4 --opponents self
    python -m train.dqn --resume runs/my-run
"""

from train.config import DQNConfig
from train.runs import cli

if __name__ == "__main__":  # before the other imports, so that --help and errors need not wait for torch
    flags = cli.parse(DQNConfig, __doc__)

import copy
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from agents.networks import RULED_OUT, masked
from agents.networks.memory import Recall
from agents.networks.sampling import sample_actions
from envs.core.kernel import Array
from train import recipes
from train.config import OnLog
from train.learners import sequences
from train.learners.buffer import ExperienceBuffer, NStepSample
from train.learners.collector import Collector
from train.learners.learner import Learner, training_scenario
from train.learners.loop import Callback, TrainingLoop
from train.runs.checkpoint import Parts

GAIN = 0.6
"""The first weights are small, because their noise would hide the small gaps between actions."""
COOLING = 0.8
"""The share of the temperature that is lost by the end of the run."""


def train(config: DQNConfig, callback: Callback | None = None, on_log: OnLog | None = None) -> Path:
    """Train with DQN, or resume `config.resume`. To change the algorithm, copy this file and run the copy.

    A row is one decision of one unit, and all units share the network. This is double, dueling DQN with
    n-step returns and a Huber loss. It departs from the standard algorithm thus:

    - Illegal actions are masked out, in the targets too.
    - It explores by a softmax of the Q-values at a falling temperature, in place of epsilon-greedy.
    - The dueling advantages are centred on their mean under that softmax, in place of their plain mean.
    - The advantages get `--advantage-weight` times as large a gradient as the value does.
    - The learning rate falls linearly to 0.

    Args:
        config: The settings. `train.recipes.configure` makes them with the scenario's defaults.
        callback: Called with the `TrainingLoop` after every iteration.
        on_log: Called with the metrics and the step, whenever the run logs any.

    Returns:
        The run's folder, which loads as an agent.
    """
    config = recipes.checked(config)
    learner = Learner(config, training_scenario(config), gain=GAIN, has_q_values=True)
    network, optimiser, tensor = learner.network, learner.optimiser, learner.tensor
    collector = Collector.for_learner(learner, capacity=config.buffer_size)
    buffer = collector.buffer
    target_network = copy.deepcopy(network).requires_grad_(False)
    updates = np.zeros(1, np.int64)  # an array, so that a checkpoint can restore it in place
    checkpointed: Parts = {"target": target_network, "updates": updates}
    loop = TrainingLoop(learner, collector, __file__, checkpointed, callback=callback, on_log=on_log)

    with loop.running() as folder:
        if loop.started_from_weights:  # the buffer is empty, so learning waits for new rows as at first
            target_network.load_state_dict(network.state_dict())
            wait = min(config.learning_starts, (config.steps - loop.steps) // 2)
            updates[0] = max(0, int(updates_due(config, loop.steps + wait)))

        while not loop.is_finished:
            rng = loop.start_iteration()
            optimiser.learning_rate = config.learning_rate * (1 - loop.progress)

            # Play one step of every game. Exploration is the probability of not playing the best action.
            logits, masks = collector.predict(learner)[0], tensor(collector.waiting.masks)
            probabilities = policy(logits, masks, temperature_at(config, loop.progress)).cpu().numpy()
            if config.epsilon:
                is_open = (masked(logits, masks).log_softmax(1) > RULED_OUT).cpu().numpy()
                probabilities = with_epsilon(probabilities, is_open, config.epsilon * (1 - loop.progress))
            collector.step(sample_actions(probabilities, rng.random(len(probabilities))))
            metrics: dict[str, Tensor | float] = {}
            if len(probabilities):
                metrics["exploration"] = 1 - float(probabilities.max(1).mean())

            temperature = learner.temperature = temperature_at(config, loop.progress)
            while updates.item() < updates_due(config, loop.steps):
                if updates.item() % config.target_every == 0:
                    target_network.load_state_dict(network.state_dict())
                updates[0] += 1
                sample, recall = draw(config, buffer, rng, learner.device)
                if not len(sample.indices):
                    continue

                # Compute the targets: the network picks the next action, and the target network values it.
                with learner.no_grad():
                    observations, masks, _ = learner.minibatch(*buffer.take(sample.next_indices), rng)
                    memories = tensor(buffer.memories[sample.next_indices])  # empty unless it is recurrent
                    best_actions = masked(network(observations, Recall(memories))[0], masks).argmax(1)
                    logits, values = target_network(observations, Recall(memories))
                    next_values = values + advantages_of(best_actions, logits, masks, temperature)
                targets = tensor(sample.rewards) + tensor(sample.discounts) * next_values

                # Move the Q-values towards them. The lerp keeps the values, and only scales the gradient.
                network.train()
                observations, masks, actions = learner.minibatch(*buffer.take(sample.indices), rng)
                logits, values = network(observations, recall)
                advantages = advantages_of(actions, logits, masks, temperature)
                advantages = torch.lerp(advantages.detach(), advantages, config.advantage_weight)
                metrics["loss"] = loss = functional.huber_loss(q_values := values + advantages, targets)
                metrics["mean_q"] = q_values.detach().mean()
                loss.backward()
                optimiser.step()
                network.eval()
            loop.end_iteration(metrics)
    return folder


def draw(
    config: DQNConfig, buffer: ExperienceBuffer, rng: np.random.Generator, device: torch.device
) -> tuple[NStepSample, Recall | None]:
    """Draw a batch of rows. A recurrent network gets sequences, with the memories stored at their starts."""
    if not buffer.memories.size:
        return buffer.sample(rng, config.batch_size, config.n_steps, config.gamma), None
    firsts = rng.integers(buffer.oldest, buffer.count, max(1, config.batch_size // config.sequence_length))
    serials, recall = sequences.starting_at(buffer, firsts, config.sequence_length, device)
    return buffer.n_step_returns(serials, config.n_steps, config.gamma), recall


def temperature_at(config: DQNConfig, progress: float) -> float:
    return config.temperature * (1 - COOLING * progress)


def updates_due(config: DQNConfig, steps: int) -> float:
    """The number of gradient steps that should have been taken after playing this many rows."""
    return (steps - config.learning_starts) * config.replay_ratio / config.batch_size


def policy(logits: Tensor, masks: Tensor, temperature: float) -> Tensor:
    """The probabilities with which it explores. No gradient flows through them."""
    return (masked(logits.detach(), masks) / temperature).softmax(1)


def with_epsilon(probabilities: Array, is_open: Array, epsilon: float) -> Array:
    """Mix in a uniform choice, so often that each action is tried equally, however seldom it is open."""
    rarity = len(is_open) / is_open.sum(0).clip(min=1)
    shares = (epsilon * (is_open * rarity).max(1, keepdims=True)).clip(max=0.5).astype(np.float32)
    return probabilities + shares * (
        is_open / is_open.sum(1, keepdims=True, dtype=np.float32) - probabilities
    )


def advantages_of(actions: Tensor, logits: Tensor, masks: Tensor, temperature: float) -> Tensor:
    """They are centred on the policy, so that an error in a state's value moves none of them on average."""
    centres = (policy(logits, masks, temperature) * logits).sum(1)
    return logits.gather(1, actions[:, None])[:, 0] - centres


if __name__ == "__main__":
    cli.run(flags, train)
