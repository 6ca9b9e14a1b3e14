"""The neural network that DQN, PPO and imitation share, and the agent that plays it.

Begin with `Network` below. `bodies` holds its first layers, and `memory` what a recurrent one remembers.
`agent` plays and stores a trained network, `pose` applies a view's symmetries to observations and actions,
`sampling` draws actions from their probabilities, and `export` writes all that as an ONNX graph.
"""

import copy
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from numbers import Integral
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence

from agents.networks import memory
from agents.networks.bodies import BODIES, CENTRED, RECURRENT, Centred, Convolutions
from agents.networks.bodies import register_body as register_body
from agents.networks.memory import Recall
from envs.core.errors import InputError, unknown
from envs.core.kernel import Array
from envs.core.settings import Widths
from envs.core.view import Layout

_ADVICE_PENALTY = 30.0
RULED_OUT = -18.0
"""An action whose log-probability is below this is illegal, or goes against the advice."""


@dataclass(frozen=True)
class NetworkSpec:
    """The architecture of a `Network`."""

    body: str
    """The layers before the dense ones, as a name in `BODIES`."""
    hidden: Widths
    """The widths of the dense layers."""
    follows_advice: bool = True
    """Whether an action that the view advises against gets so low a logit that it is a last resort."""
    scales_planes: bool = False
    """Whether each plane is scaled by its own range, where the view states those."""


class Network(nn.Module):
    """An optional body, dense layers, and one head that gives a logit for each action and a value.

    DQN reads the logits as the advantages of a dueling network. The network `gru` has a gated recurrent unit
    after its dense layers. Its head reads both, so that learning what needs no memory is not slowed down.

    Args:
        spec: The architecture.
        layout: The layout of the view that it reads.
        actions: The number of actions.
    """

    def __init__(self, spec: NetworkSpec, layout: Layout, actions: int) -> None:
        super().__init__()
        self.spec, self._shape, self._scale = spec, layout.shape, layout.scale
        self.body: nn.Module | None = None
        features = layout.size
        if spec.body not in BODIES:
            raise unknown("network", spec.body, BODIES)
        ranges = layout.ranges if spec.scales_planes else ()
        self._plane_scales = [1 / high for high in ranges]
        if spec.body == CENTRED:
            self.body = Centred(layout)
            features, self._plane_scales = (
                self.body.features,
                self._plane_scales or [layout.scale] * layout.shape[0],
            )
        elif make_body := BODIES[spec.body]:
            match make_body(layout.shape):
                case (nn.Module() as body, count) if isinstance(count, Integral):
                    self.body, features = body, int(count)
                case _:
                    raise InputError(f"the network {spec.body!r} must return a torch module and a number")
        advice = layout.advice if spec.follows_advice else {}
        self._advised, self._flags = list(advice), list(advice.values())
        widths = [features, *spec.hidden]
        self.dense = nn.ModuleList(nn.Linear(*pair) for pair in pairwise(widths))
        self.is_recurrent = spec.body == RECURRENT
        if self.is_recurrent:
            self.gru = nn.GRU(widths[-1], memory.WIDTH)
        self.head = nn.Linear(widths[-1] + memory.WIDTH * self.is_recurrent, actions + 1)

    def forward(self, observations: Tensor, recall: Recall | None = None) -> tuple[Tensor, Tensor]:
        """Compute logits and values.

        Args:
            observations: Shape `(rows, layout.size)`, unscaled and in the view's dtype.
            recall: For a recurrent network, the units' memories.

        Returns:
            The unmasked logits, of shape `(rows, actions)`, and the values, of shape `(rows,)`.
        """
        features = self._inputs(observations)
        for layer in self.dense:
            features = layer(features).relu_()
        if self.is_recurrent:
            features = torch.cat([features, self._remember(features, recall)], 1)
        outputs = self.head(features)
        if self._advised:
            penalties = torch.zeros_like(outputs)
            penalties[:, self._advised] = (observations[:, self._flags] == 0).to(outputs.dtype)
            outputs = outputs.sub(penalties, alpha=_ADVICE_PENALTY)
        logits, values = outputs.split_with_sizes([outputs.shape[1] - 1, 1], 1)
        return logits, values.squeeze(1)

    def _inputs(self, observations: Tensor) -> Tensor:
        """Scale observations, and pass them through the body."""
        weight = self.head.weight
        if isinstance(self.body, Centred):
            return self.body(observations, weight.new_tensor(self._plane_scales))
        inputs = observations.to(weight.dtype, copy=True)
        if self._plane_scales:
            inputs.view(-1, *self._shape).mul_(weight.new_tensor(self._plane_scales)[:, None, None])
        else:
            inputs.mul_(self._scale)
        return inputs if self.body is None else self.body(inputs.view(-1, *self._shape))

    def _remember(self, features: Tensor, recall: Recall | None) -> Tensor:
        """Return the memory after each row."""
        if recall is None:
            raise InputError("the network gru needs each unit's memory beside its observations")
        if not len(features):
            return recall.memories
        counts = torch.tensor([len(features)]) if recall.counts is None else recall.counts
        after_each, after_all = self.gru(PackedSequence(features, counts), recall.memories[None])
        recall.memories = after_all[0]
        return after_each.data

    def train(self, mode: bool = True) -> Self:
        """Switch only the layers that can depend on the mode, because DQN switches at every gradient step."""
        self.training = mode
        if self.is_recurrent:
            self.gru.train(mode)
        if self.body is not None:
            self.body.train(mode)
        return self

    def advised(self, observations: Array) -> Array:
        """Return for each row and action whether the advice that the network follows allows it."""
        advised = np.ones((len(observations), self.head.out_features - 1), np.bool_)
        advised[:, self._advised] = observations[:, self._flags] != 0
        return advised

    def allows(self, observations: Array, actions: Array) -> Array:
        """Return for each row whether its action is `advised`."""
        return self.advised(observations)[np.arange(len(actions)), actions]

    def check_body(self) -> None:
        """Refuse a body whose output has another width than it declares."""
        if self.body is not None and not isinstance(self.body, Centred):
            wanted = 2, (*self.dense, self.head)[0].in_features
            found = tuple(copy.deepcopy(self.body)(torch.zeros(2, *self._shape)).shape)
            if found != wanted:
                raise InputError(
                    f"the network {self.spec.body!r} gives 2 rows the shape {found}, not {wanted}"
                )

    def initialise(self, gain: float, generator: torch.Generator) -> None:
        """Draw orthogonal weights, with a head so small that all actions start out equally likely.

        A user's own body keeps the weights that it came with.
        """
        body = self.body.modules() if isinstance(self.body, Convolutions | Centred) else ()
        for layer in (*body, *self.dense, self.head):
            if isinstance(layer, nn.Linear | nn.Conv2d):
                nn.init.orthogonal_(layer.weight, 0.01 if layer is self.head else gain, generator)
                if layer.bias is not None:
                    nn.init.zeros_(layer.bias)
        if self.is_recurrent:
            for weight in self.gru.parameters():
                nn.init.orthogonal_(weight, 1, generator) if weight.ndim > 1 else nn.init.zeros_(weight)

    def stored_layers(self) -> nn.Module:
        """Return the layers under the names, and in the order, that weights files and checkpoints use."""
        body = {} if self.body is None else {"planes": self.body}
        gru = {"gru": self.gru} if self.is_recurrent else {}
        return nn.ModuleDict(body | {"dense": self.dense, "head": self.head} | gru)

    def state(self) -> dict[str, Array]:
        """Return the weights by their stored names. On the CPU the arrays share the network's memory."""
        return {name: tensor.cpu().numpy() for name, tensor in self.stored_layers().state_dict().items()}

    def restore(self, state: Mapping[str, Array]) -> None:
        """Copy in the weights that `state` returned."""
        self.stored_layers().load_state_dict({name: torch.tensor(array) for name, array in state.items()})


def masked(logits: Tensor, masks: Tensor) -> Tensor:
    """Lower the logits of illegal actions so far that argmax never picks them and softmax gives them 0."""
    return torch.where(masks, logits, -1e9)
