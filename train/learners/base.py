"""What all trainers of a network have in common: the network, its optimiser, and their state."""

from abc import ABC, abstractmethod
from typing import ClassVar, Generic, TypeVar

import numpy as np
import torch
from torch import Tensor

import agents
import envs
from agents.loading import check_name
from agents.networks import Design, Network, pose
from agents.networks.agent import NetworkAgent
from envs.core.agent import Agent
from envs.core.errors import InputError
from envs.core.kernel import Array
from envs.core.match.opponents import DEFAULT, load_opponents
from envs.core.scenario import Scenario
from train.config import OPTIONS, NetworkConfig
from train.learners.opponent_pool import SELF
from train.learners.optimiser import Optimiser
from train.runs.checkpoint import State, nested, part
from train.runs.run import opponent_names

C = TypeVar("C", bound=NetworkConfig)

REWARD_PER_SCORE_UNIT = 5.0
"""Makes values a few units large, where their errors teach the shared layers enough and not too much."""


class Learner(ABC, Generic[C]):
    """Checks a config and sets up its network. Call `start`, `start_from` or `restore` before `iterate`."""

    GAIN: ClassVar[float] = 1.2
    """The size of the first weights."""

    def __init__(self, config: C) -> None:
        self.config = config
        scenario = self.scenario_to_learn()
        if config.init is None:
            layout = scenario.layout
            body = config.network if config.network != "auto" else "cnn" if len(layout.shape) == 3 else "mlp"
            self.network = _new_network(
                Design(body, config.hidden, config.follow_advice), scenario, config.seed
            )
            self.network.initialise(self.GAIN, torch.Generator().manual_seed(config.seed))
            self.standard_pose = config.symmetry == "standard" and layout.symmetries is not None
        else:
            first = agents.load(config.init, scenario)
            if not isinstance(first, NetworkAgent):
                raise InputError(f"--init needs a network, and {config.init!r} is none: see train.imitate")
            scenario, self.standard_pose = first.scenario, first.standard_pose
            if self.standard_pose and config.symmetry == "augment":
                raise InputError(f"{config.init} sees a standard pose: use --symmetry standard")
            self.network = _new_network(first.network.design, scenario, config.seed)
            self.network.load_state_dict(first.network.state_dict())
        self.scenario = scenario
        for name in config.opponents:
            check_name(name, self.scenario, [SELF])
        self.rivals = load_opponents(rival_names(config) or None, scenario)
        """The opponents of validation games."""
        self.opponents: list[Agent] = []
        """Those of training."""
        self.device = _device(config.device, self.network.design.body)
        self.optimiser = Optimiser(self.network.to(self.device).parameters(), config.max_gradient_norm)
        self._augmentation = pose.symmetries_of(scenario.layout) if config.symmetry == "augment" else None
        self.iterations = 0

    def scenario_to_learn(self) -> Scenario:
        return rewarded_scenario(self.config)

    @property
    @abstractmethod
    def steps(self) -> int:
        """The rows used up, which the run's length and its schedules count."""

    @abstractmethod
    def start(self) -> None:
        """Begin a new run."""

    def start_from(self, network: Network, steps: int) -> None:
        """Begin in the middle of a run, of which only the weights after `steps` rows are left."""
        self.network.load_state_dict(network.state_dict())
        self.iterations = steps  # past the random streams that were used

    @abstractmethod
    def learn(self, rng: np.random.Generator) -> dict[str, float]:
        """Use up some rows. Returns scalars for TensorBoard."""

    def scalars(self) -> dict[str, float]:
        """Scalars that are worth computing only when they are logged."""
        return {}

    def rates(self) -> dict[str, float]:
        """Fractions to log and print with each validation."""
        return {}

    def validated(self, count: int) -> None:
        """Called after validation number `count`."""

    def iterate(self) -> dict[str, float]:
        """Call `learn` with a random stream that depends on the seed and the count of calls alone."""
        rate = self.optimiser.rate = self.config.learning_rate * (1 - self.progress)
        scalars = self.learn(np.random.default_rng([self.config.seed, self.iterations]))
        if self.optimiser.has_diverged:
            raise InputError(f"training diverged at step {self.steps:,}: try a lower --learning-rate")
        self.iterations += 1
        return scalars | {"train/learning_rate": rate}

    @property
    def progress(self) -> float:
        return min(1.0, self.steps / self.config.steps)

    @property
    def temperature(self) -> float:
        """Of the softmax that turns preferences into chances."""
        return 1.0

    def agent(self, samples: bool = False) -> NetworkAgent:
        temperature = self.temperature if samples else None
        return NetworkAgent(self.scenario, self.network, self.standard_pose, temperature=temperature)

    def task(self) -> str:
        """One line on what is learnt."""
        options = self.scenario.options
        frames = f" with {options.frames} frames" * (options.frames > 1)
        opponents = opponent_names(self.config.opponents, self.scenario)
        return f"{self.config.env}: {self.signal()}, view {options.view}{frames}, opponents {opponents}"

    def signal(self) -> str:
        """What it learns from, in words."""
        options = self.scenario.options
        every = f" (every {options.interval} steps)" * (options.reward == "interval")
        bonuses = f", bonuses {options.bonuses:g}" * (options.bonuses > 0)
        return (
            f"reward {options.reward}{every}, shaping {options.shaping:g}{bonuses}, gamma {options.gamma:g}"
        )

    def tensor(self, array: Array) -> Tensor:
        """On the CPU it shares the array's memory. A GPU gets a copy, behind the work that it has queued."""
        return torch.from_numpy(array).to(self.device, non_blocking=True)

    def without_gradients(self) -> torch.inference_mode | torch.no_grad:
        """The first is faster, but a user's layers could not learn through a tensor that they made in it."""
        return torch.inference_mode() if self.network.planes is None else torch.no_grad()

    def examples(
        self, codes: Array, masks: Array, actions: Array, rng: np.random.Generator
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Hand rows to torch, each turned at random if the config asks for augmentation."""
        if symmetries := self._augmentation:
            turns = rng.integers(len(symmetries.cells), size=len(codes))
            codes, masks = pose.turn(symmetries, turns, codes, masks)
            actions = pose.turned_actions(symmetries, turns, actions)
        return self.tensor(codes), self.tensor(masks), self.tensor(actions)

    def modules(self) -> dict[str, torch.nn.Module]:
        """The networks that a checkpoint holds."""
        return {"network": self.network}

    def state(self) -> State:
        state = {"iterations": np.array([self.iterations])}
        for name, module in self.modules().items():
            state |= nested(name, _arrays(module.state_dict()))
        return state | nested("optimiser", _arrays(self.optimiser.state()))

    def restore(self, state: State) -> None:
        self.iterations = int(state["iterations"][0])
        for name, module in self.modules().items():
            module.load_state_dict(_tensors(part(name, state)))
        self.optimiser.restore(_tensors(part("optimiser", state)))


def rewarded_scenario(config: NetworkConfig) -> Scenario:
    """The scenario with a learner's view and rewards."""
    named = {name: value for name in OPTIONS if (value := getattr(config, name)) is not None}
    scenario = envs.scenario(config.env, **named)
    scale = scenario.options.reward_scale * REWARD_PER_SCORE_UNIT / scenario.game.score_unit
    return scenario.replace(reward_scale=scale)


def rival_names(config: NetworkConfig) -> tuple[str, ...]:
    """The opponents of validation and of the closing table: those of training, with `rule` for `self`."""
    return tuple(DEFAULT if name == SELF else name for name in config.opponents)


def _new_network(design: Design, scenario: Scenario, seed: int) -> Network:
    with torch.random.fork_rng(devices=[]):  # a user's own layers draw from torch's global generator
        torch.default_generator.manual_seed(seed)
        network = Network(design, scenario.layout, len(scenario.game.actions))
        network.check_body()
    return network


def _device(name: str, body: str) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise InputError("--device cuda was asked for, and torch finds no GPU")
    wanted = name == "cuda" or (name == "auto" and body != "mlp" and torch.cuda.is_available())
    return torch.device("cuda" if wanted else "cpu")


def _arrays(tensors: dict[str, Tensor]) -> State:
    return {name: tensor.cpu().numpy() for name, tensor in tensors.items()}


def _tensors(arrays: State) -> dict[str, Tensor]:
    return {name: torch.tensor(array) for name, array in arrays.items()}
