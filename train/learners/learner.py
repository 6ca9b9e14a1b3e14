"""The network that is being trained, with its optimiser and its device."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor

import agents
import envs
from agents.loading import check_name
from agents.networks import Network, NetworkSpec, pose
from agents.networks.agent import NetworkAgent
from envs.core.errors import InputError
from envs.core.kernel import Array
from envs.core.match.opponents import load_opponents
from envs.core.scenario import Scenario
from envs.core.settings import parse_spec
from train.config import GAMES_BONUS, OPTIONS, SELF, NetworkConfig
from train.learners.device import chosen_device, device_memory
from train.learners.group import Group
from train.learners.optimiser import Optimiser
from train.runs.run import opponent_names

REWARD_PER_SCORE_UNIT = 5.0
"""This makes values a few units large, so that their errors neither starve nor swamp the shared layers."""


def training_scenario(config: NetworkConfig, env: str | None = None) -> Scenario:
    """Return the scenario, or `env`, with the config's view and rewards, which are scaled for learning."""
    named = {name: value for name in OPTIONS if (value := getattr(config, name)) is not None}
    if config.bonuses and config.bonus not in (None, GAMES_BONUS):
        named["bonus"] = config.bonus
    own = parse_spec(env or config.env)[1].keys() & ({"bonus", *OPTIONS} if env else {"bonus"})
    named = {name: value for name, value in named.items() if name not in own}
    scenario = envs.scenario(env or config.env, **named)
    scale = scenario.options.reward_scale * REWARD_PER_SCORE_UNIT / scenario.game.score_unit
    return scenario.replace(reward_scale=scale)


class Learner:
    """Sets up a new network, or a copy of that of `config.init`. It holds no algorithm.

    Args:
        config: The run's settings.
        scenario: What `training_scenario` returns. With `config.init`, that network's view replaces its view.
        gain: The scale of a new network's orthogonal weights.
        has_q_values: Whether the logits are trained as DQN's advantages.
    """

    network: Network
    """It is in evaluation mode. Switch it to training mode for gradient steps, and back."""
    standard_pose: bool
    """Whether the network sees each observation in its standard pose."""
    temperature = 1.0
    """The softmax temperature with which validation samples actions."""

    def __init__(
        self, config: NetworkConfig, scenario: Scenario, *, gain: float = 1.2, has_q_values: bool = False
    ) -> None:
        if config.init is None:
            layout = scenario.layout
            body = config.network if config.network != "auto" else "cnn" if len(layout.shape) == 3 else "mlp"
            spec = NetworkSpec(body, config.hidden, config.follow_advice, config.scale_planes)
            self.network = _new_network(spec, scenario, config.seed)
            self.network.initialise(gain, torch.Generator().manual_seed(config.seed))
            self.standard_pose = config.symmetry == "standard" and layout.symmetries is not None
        else:
            initial = agents.load(config.init, scenario)
            if not isinstance(initial, NetworkAgent):
                raise InputError(f"--init needs a network, and {config.init!r} is none: see train.imitate")
            scenario, self.standard_pose = initial.scenario, initial.standard_pose
            if self.standard_pose and config.symmetry == "augment":
                raise InputError(f"{config.init} sees a standard pose: use --symmetry standard")
            self.network = _new_network(initial.network.spec, scenario, config.seed)
            self.network.restore(initial.network.state())
        self.config, self.scenario, self.has_q_values = config, scenario, has_q_values
        self.scenarios = [scenario, *(_alike(training_scenario(config, env), scenario) for env in config.mix)]
        """The scenario of `--env`, and those that are mixed with it."""
        if self.network.is_recurrent and config.symmetry == "augment":
            raise InputError("--symmetry augment would turn the board under the memory of the network gru")
        if config.games < (least := len(self.scenarios) * config.processes * config.matches):
            factors = {"--mix": len(self.scenarios), "--jobs": config.processes, "--overlap": config.matches}
            flags = " and ".join(flag for flag, factor in factors.items() if factor > 1)
            raise InputError(f"--games {config.games} is too few: with {flags} it must be at least {least}")
        self.group = Group.of(config.processes)
        for name in config.opponents:
            check_name(name, scenario, [SELF])
        self.validation_opponents = [
            load_opponents(config.validation_opponents or None, played) for played in self.scenarios
        ]
        """For each of `scenarios`, the agents in the other seats."""
        self.device = chosen_device(config.device, self.network.spec.body, self.group.index)
        with device_memory():
            self.network.to(self.device).eval()
        layers = self.network.stored_layers()
        hidden = [p for p in layers.parameters() if p.ndim > 1 and p is not self.network.head.weight]
        self.optimiser = Optimiser(
            layers.parameters(), config.max_gradient_norm, hidden * (config.optimiser == "muon"), self.group
        )
        self._augmentation = pose.symmetries_of(scenario.layout) if config.symmetry == "augment" else None

    def agent(self, samples: bool = False) -> NetworkAgent:
        """Return an agent with a copy of the current weights, which samples or plays its best action.

        It plays on the learner's device. Most GPUs are slow in float64, so there it computes in float32.
        """
        return NetworkAgent(
            self.scenario,
            self.network,
            self.standard_pose,
            exact=self.device.type == "cpu",
            device=self.device,
            temperature=self.temperature if samples else None,
            has_q_values=self.has_q_values,
        )

    def describe_task(self, source: str) -> str:
        """Return a run's first line. `source` is what is learnt from, with `{reward}` for the reward."""
        options = self.scenario.options
        every = f" (every {options.interval} steps)" * (options.reward == "interval")
        rule = f" of {options.bonus}" * (options.bonus is not None)
        bonuses = f", bonuses {options.bonuses:g}{rule}" * (options.bonuses > 0)
        reward = f"reward {options.reward}{every}, shaping {options.shaping:g}{bonuses}"
        source = source.replace("{reward}", f"{reward}, gamma {options.gamma:g}")
        view = options.view + f" with {options.frames} frames" * (options.frames > 1)
        opponents = opponent_names(self.config.opponents, self.scenario)
        played = " and ".join([self.config.env, *self.config.mix])
        return f"{played}: {source}, view {view}, opponents {opponents}"

    def tensor(self, array: Array) -> Tensor:
        """Move an array to the device. On the CPU the tensor shares the array's memory."""
        tensor = torch.from_numpy(array)
        # A copy from memory that is not pinned may wait for all that the GPU has yet to do.
        return tensor if self.device.type == "cpu" else tensor.pin_memory().to(self.device, non_blocking=True)

    def no_grad(self) -> torch.inference_mode | torch.no_grad:
        """Switch gradients off. Inference mode is faster, but breaks a user's body that caches a tensor."""
        return torch.inference_mode() if self.network.body is None else torch.no_grad()

    def minibatch(
        self, observations: Array, masks: Array, actions: Array, rng: np.random.Generator
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Move rows to the device. With `--symmetry augment`, each first gets a random symmetry."""
        if symmetries := self._augmentation:
            chosen = rng.integers(len(symmetries.cells), size=len(observations))
            observations, masks = pose.transform(symmetries, chosen, observations, masks)
            actions = pose.transform_actions(symmetries, chosen, actions)
        return self.tensor(observations), self.tensor(masks), self.tensor(actions)


@contextmanager
def torch_settings(threads: int, convolutions: bool) -> Iterator[None]:
    """Set torch up for training, and put its settings and its global generator back afterwards.

    oneDNN speeds up convolutions, but its cost per call halves the speed of small dense layers.
    """
    before = torch.get_num_threads(), torch.backends.mkldnn.enabled
    torch.set_num_threads(threads)
    torch.backends.mkldnn.enabled = convolutions  # type: ignore[assignment]
    try:
        with torch.random.fork_rng(devices=[]):
            yield
    finally:
        torch.set_num_threads(before[0])
        torch.backends.mkldnn.enabled = before[1]


def _alike(other: Scenario, first: Scenario) -> Scenario:
    """Give a scenario the view of the first one, and refuse it if one network cannot learn from both."""
    if other.name != first.name:
        raise InputError(f"one run can mix settings of {first.name}, but not another scenario: {other.name}")
    other = other.replace(**{name: getattr(first.options, name) for name in {"view", "frames"} - other.given})
    if other.options != first.options:
        raise InputError("mixed scenarios may differ in their rules, but not in rewards or views")
    if other.layout.shape != first.layout.shape:
        shapes = f"{first.layout.shape} and {other.layout.shape}"
        raise InputError(f"the view {first.options.view} has the shapes {shapes} in the mixed scenarios")
    return other


def _new_network(spec: NetworkSpec, scenario: Scenario, seed: int) -> Network:
    with torch.random.fork_rng(devices=[]):  # a user's own layers draw from torch's global generator
        torch.default_generator.manual_seed(seed)
        network = Network(spec, scenario.layout, len(scenario.game.actions))
        network.check_body()
    return network
