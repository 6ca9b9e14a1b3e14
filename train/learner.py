"""What the trainers of networks have in common: games, a network, its optimiser, and their state."""

from abc import ABC, abstractmethod
from typing import Generic, TypeVar

import numpy as np
import torch
from torch import Tensor

from agents import pose
from agents.network import NetworkAgent
from agents.networks import Design, Network
from envs.core.batch import Batch
from envs.core.errors import InputError
from envs.core.kernel import Array
from envs.core.scenario import Scenario
from train.collector import Collector
from train.config import NetworkConfig
from train.state import State, nested, part

C = TypeVar("C", bound=NetworkConfig)

MAX_EXPERIENCE_BYTES = 16 * 2**30


class Learner(ABC, Generic[C]):
    def __init__(self, config: C, scenario: Scenario, capacity: int) -> None:
        """`capacity` is the number of rows to remember."""
        self.config, self.scenario = config, scenario
        layout = scenario.layout
        if (size := capacity * layout.size) > MAX_EXPERIENCE_BYTES:
            raise InputError(
                f"{capacity:,} rows need {size >> 30} GiB: the limit is {MAX_EXPERIENCE_BYTES >> 30}"
            )
        body = config.network if config.network != "auto" else "cnn" if len(layout.shape) == 3 else "mlp"
        self.device = _device(config.device, body)
        self.network = Network(Design(body, config.hidden), layout, len(scenario.game.actions))
        self.network.initialise(torch.Generator().manual_seed(config.seed))
        self.network.to(self.device)
        self._parameters = list(self.network.parameters())
        self.optimiser = torch.optim.Adam(self._parameters, config.learning_rate, eps=1e-5, fused=True)
        self.standard_pose = config.symmetry == "standard" and layout.symmetries is not None
        self._augmentation = pose.symmetries_of(layout) if config.symmetry == "augment" else None
        batch = Batch(scenario, config.games, threads=config.threads)
        self.collector = Collector(batch, config.seed, capacity, self.standard_pose)
        self.iterations = 0

    @abstractmethod
    def learn(self, rng: np.random.Generator) -> dict[str, float]:
        """Play a little and learn from it. Returns scalars for TensorBoard."""

    def iterate(self) -> dict[str, float]:
        """Call `learn` with a random stream that depends on the seed and the count of calls alone."""
        rate = self.config.learning_rate * (1 - self.progress)
        self.optimiser.param_groups[0]["lr"] = rate
        scalars = self.learn(np.random.default_rng([self.config.seed, self.iterations]))
        self.iterations += 1
        return scalars | {"train/learning_rate": rate}

    @property
    def progress(self) -> float:
        return min(1.0, self.collector.steps / self.config.steps)

    def agent(self) -> NetworkAgent:
        return NetworkAgent(self.scenario, self.network, self.standard_pose)

    def tensor(self, array: Array) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    def examples(self, places: Array, rng: np.random.Generator) -> tuple[Tensor, Tensor, Tensor]:
        """Fetch the codes, masks and actions of stored rows, each turned at random if that is asked for."""
        experience = self.collector.experience
        codes, masks = experience.codes.take(places, 0), experience.masks.take(places, 0)
        actions = experience.links["action"][places].astype(np.int64)
        if symmetries := self._augmentation:
            turns = rng.integers(len(symmetries.cells), size=len(places))
            codes, masks = pose.turn(symmetries, turns, codes, masks)
            actions = pose.turned_actions(symmetries, turns, actions)
        return self.tensor(codes), self.tensor(masks), self.tensor(actions)

    def descend(self, loss: Tensor) -> None:
        """Take one gradient step."""
        self.optimiser.zero_grad()
        loss.backward()
        norm = torch.nn.utils.clip_grad_norm_(self._parameters, self.config.max_gradient_norm, foreach=True)
        if not norm.isfinite():
            raise InputError(f"training diverged at step {self.collector.steps:,}: lower --learning-rate")
        self.optimiser.step()

    def modules(self) -> dict[str, torch.nn.Module]:
        """The networks that a checkpoint holds."""
        return {"network": self.network}

    def state(self) -> State:
        state = {"iterations": np.array([self.iterations])} | nested("collector", self.collector.state())
        for name, module in self.modules().items():
            state |= nested(name, _arrays(module.state_dict()))
        for index, moments in self.optimiser.state_dict()["state"].items():
            state |= nested(f"optimiser/{index}", _arrays(moments))
        return state

    def restore(self, state: State) -> None:
        self.iterations = int(state["iterations"][0])
        self.collector.restore(part("collector", state))
        for name, module in self.modules().items():
            module.load_state_dict(_tensors(part(name, state)))
        moments = {
            index: _tensors(part(f"optimiser/{index}", state)) for index in range(len(self._parameters))
        }
        saved = {index: found for index, found in moments.items() if found}
        self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": saved})


def _device(name: str, body: str) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise InputError("--device cuda was asked for, and torch finds no GPU")
    wanted = name == "cuda" or (name == "auto" and body != "mlp" and torch.cuda.is_available())
    return torch.device("cuda" if wanted else "cpu")


def _arrays(tensors: dict[str, Tensor]) -> State:
    return {name: tensor.cpu().numpy() for name, tensor in tensors.items()}


def _tensors(arrays: State) -> dict[str, Tensor]:
    return {name: torch.tensor(array) for name, array in arrays.items()}
