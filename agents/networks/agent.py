"""An agent that plays a trained network: its best legal action, or one drawn by `rows.dice`."""

import copy
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Annotated, Any, Literal

import numpy as np
import torch

from agents.networks import Design, Network, masked, pose
from agents.networks.sampling import draw
from agents.store import Stored
from envs.core.agent import Explanation
from envs.core.errors import InputError, unknown
from envs.core.game import Sight
from envs.core.kernel import Array
from envs.core.rows import Rows
from envs.core.scenario import Scenario
from envs.core.settings import between, build

KIND = "network"

_DQN_COMMAND = "python -m train.dqn"


@dataclass(frozen=True)
class _Settings:
    design: Design
    view: str
    frames: int
    shape: tuple[int, ...]
    standard_pose: bool
    steps: int
    """How many rows it has learnt from."""
    choice: Literal["best", "sample"] = "best"
    temperature: Annotated[float, between(1e-9, 1e9)] = 1.0
    """Of the softmax that it samples from."""


class NetworkAgent:
    """Plays a copy of `network` on the scenario's view. With a `temperature` it samples from a softmax.

    An `exact` copy computes in float64 on the CPU. In float32 the order of a matrix product's sums, which
    changes with the batch size and the thread count, would now and then change a decision.
    """

    def __init__(
        self,
        scenario: Scenario,
        network: Network,
        standard_pose: bool,
        *,
        exact: bool = True,
        temperature: float | None = None,
    ) -> None:
        self.scenario, self.standard_pose, self.temperature = scenario, standard_pose, temperature
        self.has_q_values = False
        """Whether its preferences are DQN's advantages, and not logits."""
        self.network = (
            copy.deepcopy(network).to("cpu", torch.float64 if exact else torch.float32).requires_grad_(False)
        )

    @property
    def options(self) -> Mapping[str, Any]:
        return {"view": self.scenario.options.view, "frames": self.scenario.options.frames}

    def start(self, games: int) -> None:
        pass

    def act(self, sight: Sight, rows: Rows) -> Array:
        layout = self.scenario.layout
        codes, masks = rows.observation.reshape(len(rows), layout.size), rows.mask
        if not self.standard_pose:
            return self._choose(codes, masks, rows.dice)
        symmetries = pose.symmetries_of(layout)
        turns, codes, masks = pose.standard(symmetries, codes, masks)
        return pose.real_actions(symmetries, turns, self._choose(codes, masks, rows.dice))

    def explain(self, sight: Sight, rows: Rows, actions: Array) -> list[Explanation]:
        layout = self.scenario.layout
        codes, masks = rows.observation.reshape(len(rows), layout.size), rows.mask
        order = np.broadcast_to(np.arange(masks.shape[1]), masks.shape)
        if self.standard_pose:
            symmetries = pose.symmetries_of(layout)
            turns, codes, _ = pose.standard(symmetries, codes, masks)
            order = symmetries.actions[turns].argsort()
        turned, values = self.network(torch.from_numpy(codes))
        preferences = masked(turned.gather(1, torch.tensor(order)), torch.tensor(masks))
        if self.has_q_values:
            measure, numbers = "Q-value", values[:, None] + preferences - preferences.amax(1, keepdim=True)
        else:
            measure, numbers = "probability", preferences.softmax(1)
        text = (
            "The legal action with the highest" if self.temperature is None else "A legal action drawn by its"
        )
        return [
            Explanation(f"{text} {measure}.", row, measure)
            for row in np.where(masks, numbers.numpy(), np.nan)
        ]

    def _choose(self, codes: Array, masks: Array, dice: Array) -> Array:
        preferences = masked(self.network(torch.from_numpy(codes))[0], torch.from_numpy(masks))
        if self.temperature is None:
            return preferences.numpy().argmax(1)
        return draw((preferences / self.temperature).softmax(1).numpy(), (dice >> np.uint64(11)) / 2.0**53)

    def to_stored(self, steps: int) -> tuple[dict[str, Any], dict[str, Array]]:
        """The settings and arrays of its weights file."""
        shape = self.scenario.layout.shape
        settings = _Settings(
            self.network.design, **self.options, shape=shape, standard_pose=self.standard_pose, steps=steps
        )
        if self.temperature is not None:
            settings = replace(settings, choice="sample", temperature=self.temperature)
        return asdict(settings), {
            name: value.float().numpy() for name, value in self.network.state_dict().items()
        }

    @classmethod
    def from_stored(cls, scenario: Scenario, stored: Stored, /, **given: Any) -> "NetworkAgent":
        for name in given:
            raise unknown("setting", name, [])
        settings = build(_Settings, stored.settings)
        for name in scenario.given & {"view", "frames"}:
            if (trained := getattr(settings, name)) != (asked := getattr(scenario.options, name)):
                raise InputError(f"it was trained with {name}={trained}, and the scenario has {name}={asked}")
        scenario = scenario.replace(view=settings.view, frames=settings.frames)
        if settings.shape != scenario.layout.shape:
            raise InputError(f"it reads a view of shape {settings.shape}, not {scenario.layout.shape}")
        with torch.device("meta"):  # nothing is allocated on the word of a file's header
            network = Network(settings.design, scenario.layout, len(scenario.game.actions))
        weights = {name: torch.tensor(array) for name, array in stored.arrays.items()}
        expected = {name: value.shape for name, value in network.state_dict().items()}
        if {name: value.shape for name, value in weights.items()} != expected:
            raise InputError("its arrays do not fit the network that its header describes")
        if not all(value.is_floating_point() and value.isfinite().all() for value in weights.values()):
            raise InputError("its weights are not all finite numbers")
        network.load_state_dict(weights, assign=True)
        temperature = settings.temperature if settings.choice == "sample" else None
        agent = cls(scenario, network, settings.standard_pose, temperature=temperature)
        agent.has_q_values = stored.command.startswith(_DQN_COMMAND)
        return agent
