"""Clone an agent, or a player of official replays, into the network of DQN and PPO, as a start for them.

Examples:
    python -m train.imitate --teacher ga
    python -m train.imitate --env halite --teacher ga --out runs/my-clone
    python -m train.imitate --env halite --replays replays/ --player teccles
"""

from train.config import ImitateConfig
from train.runs import cli

if __name__ == "__main__":  # before the other imports, so that --help and errors need not wait for torch
    flags = cli.parse(ImitateConfig, __doc__)

from pathlib import Path

import numpy as np
from torch import Tensor
from torch.nn import functional

from agents.networks import Network, masked
from agents.networks.pose import Posed
from envs.core.errors import InputError
from envs.core.kernel import Array
from envs.core.scenario import Scenario
from train import recipes
from train.config import OnLog
from train.imitation.replays import ReplayDataset
from train.imitation.teacher import TeacherMemory, load_teacher, with_view_of
from train.learners.collector import Collector
from train.learners.learner import Learner, training_scenario
from train.learners.loop import Callback, TrainingLoop
from train.learners.rollout import Rollout

RARE_SHARE, RARE_WEIGHT = 0.01, 5.0


def train(config: ImitateConfig, callback: Callback | None = None, on_log: OnLog | None = None) -> Path:
    """Train a clone, or resume `config.resume`. To change the algorithm, copy this file and run the copy.

    Args:
        config: The settings. `train.recipes.configure` makes them with the scenario's defaults.
        callback: Called with the `TrainingLoop` after every iteration.
        on_log: Called with the metrics and the step, whenever the run logs any.

    Returns:
        The run's folder, which loads as an agent.
    """
    config = recipes.checked(config)
    return (clone_teacher if config.replays is None else clone_replays)(config, callback, on_log)


def clone_teacher(config: ImitateConfig, callback: Callback | None, on_log: OnLog | None) -> Path:
    """DAgger: the teacher labels every row, while the clone takes over the games one by one.

    Unlike standard DAgger, it learns only from the latest rollout, and gives rare labels more weight. It
    also learns a value, as PPO does, so that `--init` can start from it.
    """
    scenario = training_scenario(config)
    teacher = load_teacher(config.teacher, scenario)
    learner = Learner(config, with_view_of(teacher, scenario))
    network, optimiser, tensor = learner.network, learner.optimiser, learner.tensor
    collector = Collector.for_learner(learner, capacity=2 * config.rollout)
    memory = TeacherMemory(teacher, config.games)
    loop = TrainingLoop(learner, collector, __file__, {"teacher": memory}, callback=callback, on_log=on_log)

    with loop.running(teacher, f"teacher {config.teacher}, {{reward}}") as folder:
        while not loop.is_finished:
            rng = loop.start_iteration()
            optimiser.learning_rate = config.learning_rate * (1 - loop.progress)

            # Play a rollout, and let the teacher label it.
            rollout = Rollout(learner, collector, config.rollout)
            while not rollout.is_full:
                ((logits, masks),), taught = rollout.predict(), collector.actions_of(teacher)
                own = masked(logits, masks).cpu().numpy().argmax(1)
                takeovers = (collector.match.rows.game + 1) / config.games * config.teacher_fraction
                weights = is_learnable(network, scenario, collector.waiting, taught) * label_weights(taught)
                rollout.step([np.where(takeovers <= loop.progress, own, taught)], weights, labels=taught)
            returns = tensor(rollout.finish(config.gamma, config.gae_lambda)[2])
            row_weights = tensor(rollout.extras)

            # Learn from the rollout.
            network.train()
            metrics = {}
            for rows, observations, masks, labels, recall in rollout.batches(
                config.batch_size, config.epochs, rng
            ):
                logits, values = network(observations, recall)
                policy_loss, accuracy = cloning_loss(logits, masks, labels, row_weights[rows])
                value_loss = 2 * functional.huber_loss(values, returns[rows])
                loss = policy_loss + config.value_weight * value_loss
                loss.backward()
                optimiser.step()
                metrics = {"loss": loss, "policy_loss": policy_loss, "value_loss": value_loss}
                metrics["accuracy"] = accuracy
            network.eval()
            loop.end_iteration(metrics)
    return folder


def clone_replays(config: ImitateConfig, callback: Callback | None, on_log: OnLog | None) -> Path:
    """Behaviour cloning from a player's recorded decisions. It learns no value."""
    learner = Learner(config, training_scenario(config))
    network, optimiser = learner.network, learner.optimiser
    if network.is_recurrent:
        raise InputError(
            "the network gru cannot learn from --replays, whose decisions are sampled one by one"
        )
    dataset = ReplayDataset(config, learner)
    digest = dataset.digest.copy()  # a checkpoint overwrites it with that of the run's own replays
    loop = TrainingLoop(
        learner, None, __file__, {"replays": digest}, dataset.held_out_metrics, callback, on_log
    )

    with loop.running(source=f"orders in {config.replays}, reward none, shaping 0") as folder:
        if not np.array_equal(digest, dataset.digest):
            raise InputError(f"the replays in {config.replays} have changed")
        while not loop.is_finished:
            rng = loop.start_iteration()
            optimiser.learning_rate = config.learning_rate * (1 - loop.progress)

            network.train()
            indices = rng.integers(len(dataset.training), size=config.batch_size)
            observations, masks, labels = learner.minibatch(*dataset.training.take(indices), rng)
            weights = learner.tensor(label_weights(labels.cpu().numpy()))
            loss, accuracy = cloning_loss(network(observations)[0], masks, labels, weights)
            loss.backward()
            optimiser.step()
            network.eval()
            loop.end_iteration({"loss": loss, "accuracy": accuracy})
    return folder


def is_learnable(network: Network, scenario: Scenario, rows: Posed, labels: Array) -> Array:
    """Return a bool for each row, which is false if the advice that the network follows rules its label out.

    Where the advice rules out every legal action, staying counts as allowed. A clone would otherwise learn
    nothing there, and a Halite shipyard would spawn onto its own ships.
    """
    actions, allowed = scenario.game.actions, network.allows(rows.observations, labels)
    if "stay" not in actions:
        return allowed
    has_choice = (rows.masks & network.advised(rows.observations)).any(axis=1)
    return allowed | (~has_choice & (labels == actions.index("stay")))


def label_weights(labels: Array) -> Array:
    """Give more weight to rare labels, because rare orders such as building decide games."""
    is_rare = np.bincount(labels)[labels] < RARE_SHARE * len(labels)
    return np.where(is_rare, RARE_WEIGHT, 1).astype(np.float32)


def cloning_loss(logits: Tensor, masks: Tensor, labels: Tensor, weights: Tensor) -> tuple[Tensor, Tensor]:
    """Return the weighted cross-entropy and the accuracy, over the rows whose label is a legal action."""
    logits, is_legal = masked(logits, masks), masks.gather(1, labels[:, None])[:, 0]
    count = is_legal.sum().clamp(min=1)
    losses = weights * functional.cross_entropy(logits, labels, reduction="none")
    return losses.where(is_legal, 0).sum() / count, (logits.argmax(1) == labels).sum() / count


if __name__ == "__main__":
    cli.run(flags, train)
