"""Observations and explanations, which are too many to keep for every step of a large game."""

from collections import Counter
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

_NOISE = 0xFFF  # the bits of a float32 that a field drops. Whole numbers up to 4,096 stay exact
_OVERLAY_SHARE = 0.3  # of the room, where not everything fits


class _Sample:
    """Keeps the blocks whose number `stride` divides, and doubles it whenever they outgrow their room."""

    def __init__(self) -> None:
        self.stride, self.size = 1, 0
        self.kept: dict[int, tuple[int, bytes]] = {}
        """By step."""

    def add(self, step: int, number: int, block: bytes, room: float) -> None:
        self.kept[step] = number, block
        self.size += len(block)
        self.thin(room)

    def thin(self, room: float, stride: int = 1) -> None:
        while self.stride < stride or (self.size > room and any(number for number, _ in self.kept.values())):
            self.stride *= 2
            self.kept = {step: kept for step, kept in self.kept.items() if kept[0] % self.stride == 0}
            self.size = sum(len(block) for _, block in self.kept.values())

    @property
    def blocks(self) -> dict[int, bytes]:
        return {step: block for step, (_, block) in self.kept.items()}


class Details:
    """The details of evenly spaced steps. Overlays, which are the bulkiest, may be kept for fewer still.

    Where players move in turn, each one's steps are counted apart, so that none is always left out.
    """

    def __init__(self, room: float) -> None:
        self.decisions, self.overlays = _Sample(), _Sample()
        self._room = room
        self._counts: Counter[int] = Counter()
        self._number = 0

    def wants(self, first_seat: int, is_pinned: bool) -> bool:
        """Count the next step by the first seat that decides in it. A pinned one is never dropped."""
        self._number = 0 if is_pinned else self._counts[first_seat]
        self._counts[first_seat] += 1
        return self._number % self.decisions.stride == 0

    def add(self, step: int, decisions: Sequence[Decision], played: Moves) -> None:
        """Keep the step that was last wanted."""
        block, fields = Block(), _Fields()
        sealed = block.sealed([_decision(block, decision, played, fields) for decision in decisions])
        self.decisions.add(step, self._number, sealed, self._room)
        if fields.arrays and self._number % self.overlays.stride == 0:
            self.overlays.add(step, self._number, fields.sealed(), self._overlay_room(self._room))

    def fit(self, room: float) -> None:
        """Thin the steps out to this many bytes, if that can be."""
        self.decisions.thin(room - min(self.overlays.size, _OVERLAY_SHARE * room))
        self.overlays.thin(room - self.decisions.size, self.decisions.stride)

    def _overlay_room(self, room: float) -> float:
        return max(room - self.decisions.size, _OVERLAY_SHARE * room)


def described(layout: Layout) -> dict[str, Any]:
    """A view's named parts, which together show all of it."""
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


def _decision(block: Block, decision: Decision, played: Moves, fields: "_Fields") -> dict[str, Any]:
    rows, places = decision.rows, decision.places
    codes = rows.observation.reshape(len(rows), decision.desk.batch.scenario.layout.size).T
    is_bytes = codes.dtype == np.uint8
    explanations = [_explanation(each, rows.mask.shape[1], fields) for each in decision.explanations]
    agrees = np.ones(0, np.bool_) if decision.chosen is None else decision.chosen.equal(played.of(places))
    return {
        "places": places.tolist(),
        "bytes" if is_bytes else "floats": block.planes(codes) if is_bytes else block.floats(codes),
        "differs": np.flatnonzero(~agrees).tolist(),
        "explanations": explanations,
    }


class _Fields:
    """Numbers a step's overlays, each array once."""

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

    def sealed(self) -> bytes:
        block, stored = Block(), []
        for field in self.arrays:
            bits = (float_bits(field).view(np.uint32) + (_NOISE + 1) // 2) & ~np.uint32(_NOISE)
            stored.append({"shape": np.shape(field), "numbers": block.planes(bits)})
        return block.sealed(stored)


def _explanation(explanation: Explanation, actions: int, fields: _Fields) -> dict[str, Any]:
    content: dict[str, Any] = {"text": str(explanation.text)}
    if explanation.values is not None:
        if np.shape(explanation.values) != (actions,):
            raise InputError(f"an explanation needs {actions} values, not {np.shape(explanation.values)}")
        values = [float(f"{value:.5g}") for value in np.asarray(explanation.values, np.float64).tolist()]
        content |= {"values": values, "measure": str(explanation.measure)}
    if explanation.fields:
        content["fields"] = [[str(name), fields.number(name, f)] for name, f in explanation.fields.items()]
    if len(explanation.paths):
        paths = (np.asarray(path, np.float64).round(2) for path in explanation.paths)
        content["paths"] = [path.ravel().tolist() for path in paths]
    return content
