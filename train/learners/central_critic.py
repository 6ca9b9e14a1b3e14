"""The critic of MAPPO, which values a whole team from the state of its game."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from envs.core.errors import InputError
from envs.core.kernel import Array
from envs.core.match import Match
from train.config import PPOConfig
from train.learners.collector import Collector
from train.learners.learner import Learner
from train.learners.metrics import explained_variance
from train.learners.optimiser import Optimiser
from train.runs.checkpoint import State, nested, part

POOLED = 4
"""Each plane of the state is averaged down to this side, so that the critic is cheap and fits any map."""
WIDTH, BATCH_SIZE, EPOCHS, LEARNING_RATE = 64, 256, 4, 1e-3
DECAY = 0.95
"""The weight that the statistics of earlier rollouts keep."""


class _Standardiser(nn.Module):
    """Keeps a running mean and variance of each column."""

    sums: Tensor

    def __init__(self, columns: int) -> None:
        super().__init__()
        self.register_buffer("sums", torch.zeros(3, columns, dtype=torch.float64))

    def update(self, table: Tensor) -> None:
        self.sums.lerp_(torch.stack([table.double().pow(power).mean(0) for power in range(3)]), 1 - DECAY)

    def moments(self) -> tuple[Tensor, Tensor]:
        mean, square = self.sums[1:] / self.sums[0].clamp(min=1e-9)
        return mean.float(), ((square - mean**2).clamp(min=0).sqrt() + 1e-2).float()

    def forward(self, table: Tensor) -> Tensor:
        mean, deviation = self.moments()
        return ((table - mean) / deviation).clamp(-10, 10)


class CentralCritic:
    """Learns the team's return from the state with nothing hidden. The policy never sees that state.

    The team's episode is the whole game, so a unit gets credit for what its team earns after its death.
    Call `watch` before each step of a rollout, and `learn` after the last.
    """

    def __init__(self, config: PPOConfig, learner: Learner, collector: Collector) -> None:
        scenario, self._config = learner.scenario, config
        if scenario.game.lone_unit or scenario.game.one_unit_each:
            raise InputError(f"--critic central needs teams, and in {scenario.name} a player has one unit")
        self._matches = [match for match in collector.matches if isinstance(match, Match)]
        if not self._matches:
            raise InputError(
                "--critic central follows one team in each game, so it needs a --pool-size above 0"
            )
        planes, *others = {played.state_layout.shape[0] for played in learner.scenarios}
        if others:
            raise InputError("--critic central needs the same number of players in all mixed scenarios")
        self._learner, self._collector, features = learner, collector, planes * POOLED**2
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(self._config.seed)
            dense = nn.Linear(features, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH), nn.ReLU()
            self._inputs, self._returns = _Standardiser(features), _Standardiser(1)
            self._network = nn.Sequential(self._inputs, *dense, nn.Linear(WIDTH, 1))
        self._modules = nn.ModuleDict({"network": self._network, "returns": self._returns}).to(learner.device)
        self._optimiser = Optimiser(self._network.parameters(), self._config.max_gradient_norm)
        self._states: list[Tensor] = []
        self._outcomes: list[Array] = []
        self._places: list[Array] = []
        self._seats: list[Array] = []
        for match in self._matches:
            match.track_teams()

    def watch(self) -> None:
        """Note the state of every game, what the last step paid, and where the waiting rows belong."""
        collector, states, outcomes = self._collector, [], []
        for index, match in enumerate(self._matches):
            planes = torch.tensor(match.states(), dtype=torch.float32, device=self._learner.device)
            states.append(functional.adaptive_avg_pool2d(planes, POOLED).flatten(1))
            # A game that has restarted may have given the learner another seat since the step.
            if self._states:
                outcomes.append(np.array(match.teams)[:, np.arange(match.games), self._seats[index]])
        self._seats = [match.seats for match in self._matches]
        indices = collector.buffer.indices_from(collector.buffer.count - len(collector.rows))
        self._places.append(
            np.array([indices, np.full(len(indices), len(self._states)), collector.rows.game])
        )
        self._outcomes += [np.hstack(outcomes)] if outcomes else []
        self._states.append(torch.cat(states))

    def learn(
        self, indices: Array, progress: float, rng: np.random.Generator
    ) -> tuple[Array, dict[str, float]]:
        """Fit the rollout. Return the team's advantage for these rows of the buffer, and metrics."""
        self.watch()
        states, (mean, deviation) = torch.stack(self._states), self._returns.moments()
        with torch.no_grad():
            values = (self._network(states) * deviation + mean)[..., 0].cpu().numpy()
        advantages = self._advantages(values)
        returns = (advantages + values)[:-1].ravel()
        self._fit(states[:-1].flatten(0, 1), self._learner.tensor(returns)[:, None], progress, rng)

        by_index = np.zeros(self._collector.buffer.capacity, np.float32)
        index, step, game = np.hstack(self._places)
        by_index[index] = advantages[step, game]
        self._states, self._outcomes, self._places = [], [], []
        fit = explained_variance(returns, advantages[:-1])
        return by_index[indices], {f"team_{name}": value for name, value in fit.items()}

    def state(self) -> State:
        weights = {name: tensor.cpu().numpy() for name, tensor in self._modules.state_dict().items()}
        return nested("weights", weights) | nested("optimiser", self._optimiser.state())

    def restore(self, state: State) -> None:
        self._modules.load_state_dict({name: torch.tensor(of) for name, of in part("weights", state).items()})
        self._optimiser.restore(part("optimiser", state))

    def _advantages(self, values: Array) -> Array:
        """GAE by step and game. A truncated game's last state is gone, so the one before stands in for it."""
        gamma, advantages = self._config.gamma, np.zeros_like(values)
        bootstraps = self._learner.scenario.options.bootstraps
        for step, (reward, terminated, truncated) in reversed(list(enumerate(self._outcomes))):
            later = values[step + 1] + self._config.gae_lambda * advantages[step + 1]
            later = np.where(terminated + truncated, values[step] * truncated * bootstraps, later)
            advantages[step] = reward + gamma * later - values[step]
        return advantages

    def _fit(self, states: Tensor, returns: Tensor, progress: float, rng: np.random.Generator) -> None:
        self._inputs.update(states)
        self._returns.update(returns)
        self._optimiser.learning_rate, targets = LEARNING_RATE * (1 - progress), self._returns(returns)
        for _ in range(EPOCHS):
            for batch in np.array_split(rng.permutation(len(states)), max(1, len(states) // BATCH_SIZE)):
                functional.huber_loss(self._network(states[batch]), targets[batch]).backward()
                self._optimiser.step()
