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
from eval.viewer.playback import Decision, Moves

_NOISE = 0xFFF  # the bits of a float32 that a field drops. Whole numbers up to 4,096 stay exact


class Details:
    """Keeps every `stride`th step, and doubles the stride whenever the blocks outgrow their room.

    Where players move in turn, each one's steps are counted apart, so that none is always left out.
    """

    def __init__(self, room: float) -> None:
        self.stride, self._room = 1, room
        self._counts: Counter[int] = Counter()
        self._kept: dict[int, tuple[int, bytes]] = {}
        self._size = 0

    def number(self, first_seat: int) -> int:
        """Count a step by the first seat that decides in it. It is wanted if `stride` divides the result."""
        self._counts[first_seat] += 1
        return self._counts[first_seat] - 1

    def add(self, step: int, number: int, decisions: Sequence[Decision], played: Moves) -> None:
        """Keep a step. One with the number 0 is never dropped."""
        block = Block()
        sealed = block.sealed([_decision(block, decision, played) for decision in decisions])
        self._kept[step] = number, sealed
        self._size += len(sealed)
        self._thin(self._room)

    def blocks(self, room: float) -> dict[int, bytes]:
        """By step, in no more than this many bytes if that can be."""
        self._thin(room)
        return {step: block for step, (_, block) in self._kept.items()}

    def _thin(self, room: float) -> None:
        while self._size > room and self.stride < max(self._counts.values(), default=0):
            self.stride *= 2
            self._kept = {step: kept for step, kept in self._kept.items() if kept[0] % self.stride == 0}
            self._size = sum(len(block) for _, block in self._kept.values())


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


def _decision(block: Block, decision: Decision, played: Moves) -> dict[str, Any]:
    rows, places = decision.rows, decision.places
    codes = rows.observation.reshape(len(rows), decision.desk.batch.scenario.layout.size).T
    is_bytes, fields = codes.dtype == np.uint8, _Fields(block)
    explanations = [_explanation(each, rows.mask.shape[1], fields) for each in decision.explanations]
    agrees = np.ones(0, np.bool_) if decision.chosen is None else decision.chosen.equal(played.of(places))
    return {
        "places": places.tolist(),
        "bytes" if is_bytes else "floats": block.planes(codes) if is_bytes else block.floats(codes),
        "differs": np.flatnonzero(~agrees).tolist(),
        "explanations": explanations,
        "fields": fields.stored,
    }


class _Fields:
    """Stores each array once."""

    def __init__(self, block: Block) -> None:
        self.stored: list[dict[str, Any]] = []
        self._block = block
        self._numbers: dict[int, int] = {}

    def number(self, name: str, field: Array) -> int:
        if id(field) not in self._numbers:
            if np.ndim(field) != 2 or not np.size(field):
                raise InputError(f"the field {name!r} must be numbers by y and x, not {np.shape(field)}")
            self._numbers[id(field)] = len(self.stored)
            bits = (float_bits(field).view(np.uint32) + (_NOISE + 1) // 2) & ~np.uint32(_NOISE)
            self.stored.append({"shape": np.shape(field), "numbers": self._block.planes(bits)})
        return self._numbers[id(field)]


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
