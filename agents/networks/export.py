"""A `NetworkAgent` as one ONNX graph, from a Gymnasium observation to an action."""

import copy
import logging
import warnings
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from agents.networks import Network, masked, memory, pose
from agents.networks.agent import NetworkAgent
from agents.networks.memory import Recall
from agents.store import ONNX_FORMAT
from envs.api.observations import Observations

OPSET = 18


def to_onnx(agent: NetworkAgent, dtype: torch.dtype = torch.float64) -> bytes:
    """Return the content of an ONNX file that takes any number of rows, and computes in `dtype`."""
    decision = _Decision(agent, dtype).eval()
    inputs = {
        "observation": torch.from_numpy(np.stack([decision.observations.space.low] * 3)),
        "action_mask": torch.ones(3, len(agent.scenario.game.actions), dtype=torch.bool),
    }
    if agent.temperature is not None:
        inputs["draw"] = torch.zeros(3, dtype=torch.float64)
    if agent.network.is_recurrent:
        inputs["memory"] = torch.zeros(3, memory.WIDTH, dtype=torch.float64)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):  # they are about torch's own internals
        program: Any = torch.onnx.export(
            decision,
            kwargs=inputs,
            input_names=list(inputs),
            output_names=["action", "logits", "value", *["next_memory"] * agent.network.is_recurrent],
            dynamic_shapes={name: {0: "rows"} for name in inputs},
            opset_version=OPSET,
            dynamo=True,
            optimize=False,  # ONNX Runtime does that itself, and much faster
            verbose=False,
        )
    described = {"contestgym": ONNX_FORMAT, "scenario": agent.scenario.name, **agent.options}
    described["actions"] = ",".join(agent.scenario.game.actions)
    program.model.metadata_props.update({name: str(value) for name, value in described.items()})
    for node in program.model.graph:
        node.metadata_props.clear()  # stack traces, with the paths of this machine
    return program.model_proto.SerializeToString()


class _Decision(nn.Module):
    """What `NetworkAgent.act` does, with torch's operators in place of kernels."""

    def __init__(self, agent: NetworkAgent, dtype: torch.dtype) -> None:
        super().__init__()
        layout = agent.scenario.layout
        self.observations = Observations(agent.scenario.replace(dtype="auto"))
        self._layout, self._dtype, self._temperature = layout, dtype, agent.temperature
        self.network = copy.deepcopy(agent.network).to(dtype)
        self.network.__class__ = _StepwiseNetwork
        for layer in self.network.modules() if dtype == torch.float64 else ():
            if type(layer) is nn.Conv2d and layer.groups == 1 and layer.padding_mode == "zeros":
                layer.__class__ = _ProductConvolution
        self._poses = agent.standard_pose
        if self._poses:
            symmetries = pose.symmetries_of(layout)
            self.cells, self.actions = (
                nn.Buffer(torch.tensor(order).long()) for order in (symmetries.cells, symmetries.actions)
            )
            self.compass = nn.Buffer(self.cells[:, symmetries.compass])
            self.posed_actions = nn.Buffer(self.actions.argsort())

    def forward(
        self,
        observation: Tensor,
        action_mask: Tensor,
        draw: Tensor | None = None,
        memory: Tensor | None = None,
    ) -> tuple[Tensor, ...]:
        stored = observation.flatten(1).to(self._dtype)
        if self.observations.are_scaled:
            stored = stored / self._layout.scale
            stored = stored.round() if np.issubdtype(self._layout.dtype, np.integer) else stored
        if self._poses:
            chosen = self._standard_pose(stored)
            stored, real = stored.gather(1, self.cells[chosen]), self.actions[chosen]
            action_mask = action_mask.gather(1, real)
        recall = None if memory is None else Recall(memory.to(self._dtype))
        logits, values = self.network(stored, recall)
        logits = masked(logits, action_mask)
        if draw is None or self._temperature is None:
            actions = logits.argmax(1)
        else:
            cumulative = (logits / self._temperature).softmax(1).double().cumsum(1)
            actions = (cumulative <= draw[:, None] * cumulative[:, -1:]).sum(1)
        if self._poses:
            actions, logits = (
                real.gather(1, actions[:, None])[:, 0],
                logits.gather(1, self.posed_actions[chosen]),
            )
        return actions, logits, values, *([recall.memories.double()] if recall else [])

    def _standard_pose(self, stored: Tensor) -> Tensor:
        """The first symmetry that no other beats where their values at the compass first differ."""
        values = stored.float()[:, self.compass]
        leads = values[:, None] - values[:, :, None]
        first_leads = leads.gather(3, (leads != 0).float().argmax(3, keepdim=True))[..., 0]
        return first_leads.amax(2).argmin(1)


class _StepwiseNetwork(Network):
    def _remember(self, features: Tensor, recall: Recall | None) -> Tensor:
        """One step of the gated recurrent unit, because ONNX Runtime has that operator only for float32."""
        assert recall is not None
        weights, before = self.gru.state_dict(keep_vars=True), recall.memories
        new = functional.linear(features, weights["weight_ih_l0"], weights["bias_ih_l0"]).chunk(3, 1)
        old = functional.linear(before, weights["weight_hh_l0"], weights["bias_hh_l0"]).chunk(3, 1)
        reset, update = (new[0] + old[0]).sigmoid(), (new[1] + old[1]).sigmoid()
        candidate = (new[2] + reset * old[2]).tanh()
        recall.memories = candidate + update * (before - candidate)
        return recall.memories


class _ProductConvolution(nn.Conv2d):
    def forward(self, input: Tensor) -> Tensor:
        """As a matrix product, because ONNX Runtime convolves only float32."""
        planes = functional.pad(input, self._reversed_padding_repeated_twice)
        indices = np.arange(np.prod(planes.shape[1:])).reshape(planes.shape[1:])
        reach = [(side - 1) * gap + 1 for side, gap in zip(self.kernel_size, self.dilation, strict=True)]
        windows = np.lib.stride_tricks.sliding_window_view(indices, reach, (1, 2))
        windows = windows[:, :: self.stride[0], :: self.stride[1], :: self.dilation[0], :: self.dilation[1]]
        patches = planes.flatten(1)[:, torch.tensor(windows.transpose(1, 2, 0, 3, 4).copy()).flatten(2)]
        return functional.linear(patches, self.weight.flatten(1), self.bias).permute(0, 3, 1, 2)
