"""The agent that plays a trained network, and the header of its weights file."""

import copy
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Annotated, Any, Literal, NotRequired, TypedDict

import numpy as np
import torch

from agents.networks import Network, NetworkSpec, masked, memory, pose
from agents.networks.memory import Recall
from agents.networks.sampling import draws_from, sample_actions
from agents.store import Stored
from envs.api.observations import view_of
from envs.core.agent import Explanation
from envs.core.errors import InputError, unknown
from envs.core.game import Sight
from envs.core.kernel import Array
from envs.core.rows import Rows
from envs.core.scenario import Scenario
from envs.core.settings import Widths, between, build

KIND = "network"

_ADVICE_LEAVES = "the view's advice leaves"


class _StoredSpec(TypedDict):
    body: str
    hidden: Widths
    follows_advice: NotRequired[bool]
    scales_planes: NotRequired[bool]


@dataclass(frozen=True)
class _Header:
    """Checks the keys that `NetworkAgent.to_stored` writes. Older files lack those that have defaults."""

    design: _StoredSpec
    view: str
    frames: int
    shape: tuple[int, ...]
    standard_pose: bool
    steps: int
    choice: Literal["best", "sample"] = "best"
    temperature: Annotated[float, between(1e-9, 1e9)] = 1.0
    has_q_values: bool = False


class NetworkAgent:
    """Plays a copy of a network, in evaluation mode.

    Args:
        scenario: The scenario, with the view that the network reads.
        network: The network to copy.
        standard_pose: Whether the network was trained on observations in their standard pose.
        exact: Whether to compute in float64. In float32 the order of a matrix product's sums, which changes
            with the batch size and the thread count, would now and then change a decision.
        device: Where it computes its actions.
        temperature: With `None` the agent plays its best legal action. Otherwise it samples from a softmax
            at this temperature, using `rows.dice`.
        has_q_values: Whether the logits are DQN's advantages, which `explain` then shows as Q-values.
    """

    memory: Array
    """Only with a recurrent network: each unit's memory, by game, player and slot."""

    def __init__(
        self,
        scenario: Scenario,
        network: Network,
        standard_pose: bool,
        *,
        exact: bool = True,
        device: torch.device | str = "cpu",
        temperature: float | None = None,
        has_q_values: bool = False,
    ) -> None:
        self.scenario, self.standard_pose = scenario, standard_pose
        self.temperature, self.has_q_values = temperature, has_q_values
        self.options = view_of(scenario)
        self.network = copy.deepcopy(network).to(device, torch.float64 if exact else torch.float32)
        self._device, self._dtype = device, np.float64 if exact else np.float32
        self.network.requires_grad_(False).eval()
        self._recalled: Array | None = None  # the memories with which it last decided

    def start(self, games: int) -> None:
        if self.network.is_recurrent:
            self.memory = memory.new_memories(games, self.scenario.seats, self._dtype)

    def act(self, sight: Sight, rows: Rows) -> Array:
        posed = pose.Posed(self.scenario.layout, rows, self.standard_pose)
        if self.network.is_recurrent:
            self._recalled = memory.recalled(self.memory, rows)
        recall = self._recall()
        logits, _ = self.network(self._tensor(posed.observations), recall)
        if recall:
            self.memory = memory.remembered(self.memory, rows, recall.memories.cpu().numpy())
        logits = masked(logits.cpu(), torch.from_numpy(posed.masks))
        if self.temperature is None:
            return posed.real_actions(logits.numpy().argmax(1))
        probabilities = (logits / self.temperature).softmax(1).numpy()
        return posed.real_actions(sample_actions(probabilities, draws_from(rows.dice)))

    def explain(self, sight: Sight, rows: Rows, actions: Array) -> list[Explanation]:
        posed = pose.Posed(self.scenario.layout, rows, self.standard_pose)
        logits, values = (out.cpu() for out in self.network(self._tensor(posed.observations), self._recall()))
        order = [posed.posed_actions(np.full(len(rows), action)) for action in range(logits.shape[1])]
        logits = masked(logits.gather(1, torch.tensor(np.column_stack(order))), torch.tensor(rows.mask))
        if self.has_q_values:
            measure, numbers = "Q-value", values[:, None] + logits - logits.amax(1, keepdim=True)
        else:
            measure, numbers = "probability", (logits / (self.temperature or 1)).softmax(1)
        advised = self.network.advised(rows.observation.reshape(posed.observations.shape))
        # Advice is a penalty, so it rules nothing out where the network has gone against it.
        choices = rows.mask & (advised | ~advised[np.arange(len(rows)), actions, None])
        shown, note = np.where(choices, numbers.numpy(), np.nan), self.scenario.layout.advice_note
        explanations = []
        for row, count, ruled_out in zip(shown, choices.sum(1), rows.mask & ~choices, strict=True):
            notes = dict.fromkeys(np.flatnonzero(ruled_out).tolist(), note)
            text = self._text(measure, count, bool(notes))
            explanations.append(Explanation(text, row, measure, notes=notes))
        return explanations

    def _text(self, measure: str, choices: int, is_advised: bool) -> str:
        if choices == 1:
            return f"The only action that {_ADVICE_LEAVES}." if is_advised else "The only legal action."
        how = "The highest" if self.temperature is None else "Drawn by its"
        among = f"actions that {_ADVICE_LEAVES}" if is_advised else "legal actions"
        return f"{how} {measure} among the {among}."

    def _recall(self) -> Recall | None:
        return None if self._recalled is None else Recall(self._tensor(self._recalled))

    def _tensor(self, array: Array) -> torch.Tensor:
        return torch.from_numpy(array).to(self._device)

    def to_stored(self, steps: int) -> tuple[dict[str, Any], dict[str, Array]]:
        """Return the settings and float32 arrays of a weights file, after `steps` of training."""
        settings = {
            "design": asdict(self.network.spec),
            **self.options,
            "shape": self.scenario.layout.shape,
            "standard_pose": self.standard_pose,
            "steps": steps,
            "choice": "best" if self.temperature is None else "sample",
            "temperature": self.temperature or 1.0,
            "has_q_values": self.has_q_values,
        }
        return settings, {name: array.astype(np.float32) for name, array in self.network.state().items()}

    @classmethod
    def from_stored(cls, scenario: Scenario, stored: Stored, /, **given: Any) -> "NetworkAgent":
        """Load a weights file for `scenario`, with the view that it was trained on. It takes no settings."""
        for name in given:
            raise unknown("setting", name, [])
        # A file from before the key `has_q_values` has them if DQN's command made it.
        was_dqn = stored.command.startswith("python -m train.dqn")
        header = build(_Header, {"has_q_values": was_dqn} | stored.settings)
        for name in scenario.given & {"view", "frames"}:
            if (trained := getattr(header, name)) != (asked := getattr(scenario.options, name)):
                raise InputError(f"it was trained with {name}={trained}, and the scenario has {name}={asked}")
        scenario = scenario.replace(view=header.view, frames=header.frames)
        if header.shape != scenario.layout.shape:
            raise InputError(f"it reads a view of shape {header.shape}, not {scenario.layout.shape}")
        return cls(
            scenario,
            _network_with(stored.arrays, NetworkSpec(**header.design), scenario),
            header.standard_pose,
            temperature=header.temperature if header.choice == "sample" else None,
            has_q_values=header.has_q_values,
        )


def _network_with(arrays: Mapping[str, Array], spec: NetworkSpec, scenario: Scenario) -> Network:
    with torch.device("meta"):  # a damaged header must not make us allocate a huge network
        network = Network(spec, scenario.layout, len(scenario.game.actions))
    layers, weights = network.stored_layers(), {name: torch.tensor(array) for name, array in arrays.items()}
    expected = {name: value.shape for name, value in layers.state_dict().items()}
    if {name: value.shape for name, value in weights.items()} != expected:
        raise InputError("its arrays do not fit the network that its header describes")
    if not all(value.is_floating_point() and value.isfinite().all() for value in weights.values()):
        raise InputError("its weights are not all finite numbers")
    layers.load_state_dict(weights, assign=True)
    return network
