"""Observations and explanations, which are too many to keep for every step of a large game."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from envs.core.agent import Explanation
from envs.core.errors import InputError
from envs.core.kernel import Array
from envs.core.view import Layout, in_a_row
from eval.viewer.packing import Block, float_bits
from eval.viewer.playback import Decision
from eval.viewer.replay import Moves

_DROPPED_BITS = 0xFFF  # of an overlay's float32 values. Whole numbers up to 4,096 stay exact
_OVERLAY_SHARE = 0.3  # of the budget, where not everything fits
_LASTING_NAMES = 8  # an agent may give its overlays new names in every turn


class _ThinnedBlocks:
    """The blocks of every `stride`-th step. The stride doubles whenever they outgrow their budget."""

    def __init__(self) -> None:
        self.stride, self.size = 1, 0
        self.blocks: dict[int, bytes] = {}
        self._numbers: dict[int, int] = {}
        """Each step's number in the count that `stride` applies to."""

    def add(self, step: int, number: int, block: bytes, budget: float) -> None:
        self.blocks[step], self._numbers[step] = block, number
        self.size += len(block)
        self.thin(budget)

    def thin(self, budget: float, stride: int = 1) -> None:
        while self.stride < stride or (self.size > budget and any(map(self._numbers.get, self.blocks))):
            self.stride *= 2
            self.blocks = {at: self.blocks[at] for at in self.blocks if self._numbers[at] % self.stride == 0}
            self.size = sum(map(len, self.blocks.values()))


class Details:
    """The observations and explanations of evenly spaced steps, within a budget of bytes.

    Overlays are the bulkiest part, so they may be kept for fewer steps still. Where players move in turn,
    each player's steps are counted apart, so that no player is always left out.
    """

    def __init__(self, budget: float) -> None:
        self.decisions, self.overlays = _ThinnedBlocks(), _ThinnedBlocks()
        self.overlay_names: defaultdict[int, list[str]] = defaultdict(list)
        """By seat: the overlays that the page offers in every step, whether or not that step has them."""
        self._budget = budget
        self._counts: Counter[int] = Counter()
        self._number = 0

    def wants(self, first_seat: int, is_pinned: bool) -> bool:
        """Count a step under the first seat that decides in it, and return whether to keep it."""
        self._number = 0 if is_pinned else self._counts[first_seat]
        self._counts[first_seat] += 1
        return self._number % self.decisions.stride == 0

    def add(self, step: int, decisions: Sequence[Decision], played: Moves) -> None:
        """Keep the step that `wants` was last asked about. A step that was pinned is never dropped."""
        block, overlays = Block(), _Overlays()
        compressed = block.compress([_decision(block, decision, played, overlays) for decision in decisions])
        self.decisions.add(step, self._number, compressed, self._budget)
        if overlays.arrays and self._number % self.overlays.stride == 0:
            budget = max(self._budget - self.decisions.size, _OVERLAY_SHARE * self._budget)
            self.overlays.add(step, self._number, overlays.compress(), budget)
        for decision in decisions:
            for seat, why in zip(decision.rows.player.tolist(), decision.explanations, strict=False):
                names = self.overlay_names[seat]
                names += [name for name in map(str, why.fields) if name not in names]
                del names[_LASTING_NAMES:]

    def fit(self, budget: float) -> None:
        """Drop steps until the rest fit in this many bytes, or only pinned ones are left."""
        self.decisions.thin(budget - min(self.overlays.size, _OVERLAY_SHARE * budget))
        self.overlays.thin(budget - self.decisions.size, self.decisions.stride)


def describe_layout(layout: Layout) -> dict[str, Any]:
    """Describe a view's named parts for the page. What no part covers becomes a part of its own."""
    parts = dict(layout.parts)
    if not parts and len(layout.shape) == 3:
        parts = in_a_row({f"plane {number}": layout.shape[1:] for number in range(layout.shape[0])})
    unnamed = np.setdiff1d(np.arange(layout.size), np.concatenate([[-1], *map(np.ravel, parts.values())]))
    if len(unnamed):
        parts["the rest" if parts else "all numbers"] = unnamed
    return {
        "size": layout.size,
        "scale": float(layout.scale),
        "parts": [[name, np.shape(indices), np.ravel(indices).tolist()] for name, indices in parts.items()],
    }


def _decision(block: Block, decision: Decision, played: Moves, overlays: "_Overlays") -> dict[str, Any]:
    indices, rows = decision.indices, decision.rows
    observations = rows.observation.reshape(len(rows), math.prod(rows.observation.shape[1:])).T
    kind, add = ("bytes", block.planes) if observations.dtype == np.uint8 else ("floats", block.floats)
    explanations = [_explanation(each, rows.mask.shape[1], overlays) for each in decision.explanations]
    instead = {}
    if (chosen := decision.chosen) is not None:
        differing = np.flatnonzero(~chosen.equal(played.of(indices)))
        instead = dict(zip(differing.tolist(), chosen.numbers[differing].tolist(), strict=True))
    return {
        "rows": indices.tolist(),
        kind: add(observations),
        "instead": instead,
        "explanations": explanations,
    }


class _Overlays:
    """A step's overlays. An array that several explanations share is stored once."""

    def __init__(self) -> None:
        self.arrays: list[Array] = []
        self._numbers: dict[int, int] = {}

    def number(self, name: str, field: Array) -> int:
        if id(field) not in self._numbers:
            if np.ndim(field) != 2 or not np.size(field):
                raise InputError(f"the field {name!r} must be numbers by y and x, not {np.shape(field)}")
            self._numbers[id(field)] = len(self.arrays)
            self.arrays.append(field)
        return self._numbers[id(field)]

    def compress(self) -> bytes:
        block, stored = Block(), []
        for field in self.arrays:
            bits = (float_bits(field).view(np.uint32) + (_DROPPED_BITS + 1) // 2) & ~np.uint32(_DROPPED_BITS)
            stored.append({"shape": np.shape(field), "numbers": block.planes(bits)})
        return block.compress(stored)


def _explanation(explanation: Explanation, actions: int, overlays: _Overlays) -> dict[str, Any]:
    content: dict[str, Any] = {"text": str(explanation.text)}
    if explanation.values is not None:
        if np.shape(explanation.values) != (actions,):
            raise InputError(f"an explanation needs {actions} values, not {np.shape(explanation.values)}")
        values = [float(f"{value:.5g}") for value in np.asarray(explanation.values, np.float64).tolist()]
        content |= {"values": values, "measure": str(explanation.measure)}
    if explanation.notes:
        if strays := [key for key in explanation.notes if key not in range(actions)]:
            raise InputError(f"an explanation's notes go by action number, and {strays[0]!r} is none")
        content["notes"] = {int(action): str(note) for action, note in explanation.notes.items()}
    if explanation.fields:
        content["fields"] = [[str(key), overlays.number(key, f)] for key, f in explanation.fields.items()]
    if len(explanation.paths):
        paths = (np.asarray(path, np.float64).round(2) for path in explanation.paths)
        content["paths"] = [path.ravel().tolist() for path in paths]
    return content
