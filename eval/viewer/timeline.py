"""What a page keeps of every step: the scene, the scores, and each unit's action, mask and reward."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from envs.core import shapes
from envs.core.kernel import Array
from envs.core.rows import Rows
from envs.core.scene import BACKGROUND, COLUMNS, NEUTRAL, NONE, PLAYER_COLOURS, Marks, Ramp, Scene, Tiles
from eval.viewer.packing import Block, float_bits
from eval.viewer.replay import Moves

STEPS_A_BLOCK = 32
CONTROL_STEPS = 1000

_REWARD = 4  # a row of the table of decisions
_FINE_UP_TO = 256  # on a larger board, a tenth of a unit of length is less than a pixel


class Reel:
    """The scenes of one game. A block needs no other, so the page can jump anywhere."""

    def __init__(self, first: Scene) -> None:
        self.blocks: list[bytes] = []
        self.turns: list[int] = []
        self._scores: list[Sequence[int]] = []
        self._waiting: list[tuple[list[Array], Array | None, list[str]]] = []
        length = 100 if max(first.width, first.height) <= _FINE_UP_TO else 10
        steps = {"x": length, "y": length, "size": 100, "value": 10, "dx": 100, "dy": 100}
        self._steps = np.array([steps.get(name, 1) for name in COLUMNS])
        self._board = _board(first) | {"columns": COLUMNS, "steps": self._steps.tolist()}

    def add(self, scene: Scene, turn: int, scores: Sequence[int]) -> None:
        tables = [marks.table() for marks in _layers(scene)]
        ground = None if scene.ground is None else scene.ground.astype(np.int32).ravel()
        self._waiting.append((tables, ground, [scene.caption, *scene.players]))
        self.turns.append(turn)
        self._scores.append(scores)
        if len(self._waiting) == STEPS_A_BLOCK:
            self._seal()

    def close(self) -> tuple[dict[str, Any], bytes]:
        """Return the description of the board, and a block with every step's turn and scores."""
        if self._waiting:
            self._seal()
        block, series = Block(), np.column_stack([self.turns, self._scores]).T
        return self._board, block.sealed([block.integers(np.diff(row, prepend=0)) for row in series])

    def _seal(self) -> None:
        block, (steps, grounds, texts) = Block(), zip(*self._waiting, strict=True)
        content: dict[str, Any] = {"texts": texts, "layers": []}
        for layer in zip(*steps, strict=True):
            tables = [np.rint(table * self._steps[:, None]).astype(np.int64) for table in layer]
            content["layers"].append(block.tables(tables, _identify_marks))
        if grounds[0] is not None:
            changes = np.diff(grounds, axis=0, prepend=np.int32(0)).ravel()
            places = np.flatnonzero(changes)
            content["ground"] = [block.integers(np.diff(places, prepend=0)), block.integers(changes[places])]
        self.blocks.append(block.sealed(content))
        self._waiting = []


class Decisions:
    """Every decision of a game. Its reward is known only once the unit has another row, or has ended."""

    def __init__(self) -> None:
        self._tables: list[Array] = []
        self._payments: list[tuple[Array, bool]] = []

    def add(self, units: Array, masks: Array, moves: Moves, closed: Rows) -> None:
        """Note a step: the `info`, masks and actions of its rows, and the units that ended."""
        head = [units["player"], units["slot"], units["id"], moves.numbers, np.zeros_like(moves.numbers)]
        controls = np.rint(moves.controls.T * CONTROL_STEPS).astype(np.int64)
        self._tables.append(np.vstack([*head, np.packbits(masks, 1, "little").T, controls]))
        self._payments += [(units, True), (closed.info.copy(), False)]

    def blocks(self) -> list[bytes]:
        """Each has a table for each step, of player, slot, id, action, reward, mask bytes and controls."""
        if not self._tables:
            return []
        rewards = np.split(self._rewards(), np.cumsum([table.shape[1] for table in self._tables])[:-1])
        for table, paid in zip(self._tables, rewards, strict=True):
            table[_REWARD] = float_bits(paid)
        blocks = []
        for first in range(0, len(self._tables), STEPS_A_BLOCK):
            block, tables = Block(), self._tables[first : first + STEPS_A_BLOCK]
            blocks.append(block.sealed(block.tables(tables, lambda table: table[2] << 16 | table[0])))
        return blocks

    def _rewards(self) -> Array:
        player, unit, reward = (
            np.concatenate([info[name] for info, _ in self._payments]) for name in ("player", "id", "reward")
        )
        decides = np.concatenate([np.full(len(info), is_row) for info, is_row in self._payments])
        order, rewards = np.lexsort((unit, player)), np.full(len(unit), np.nan)
        same = (np.diff(player[order]) == 0) & (np.diff(unit[order]) == 0)
        rewards[order[:-1][same]] = reward[order[1:][same]]
        return rewards[decides]


def _layers(scene: Scene) -> list[Marks]:
    return [*scene.marks, *([] if scene.vision is None else [scene.vision])]


def _identify_marks(table: Array) -> Array:
    """A unit's marks are told by its slot, a player's others by their order, and the rest by their place."""
    x, y, owner, slot = table[:4]
    return np.where(owner == NONE, -1 - (abs(x) << 24 | abs(y)), owner << 24 | slot - NONE)


def _board(scene: Scene) -> dict[str, Any]:
    board = {
        "width": float(scene.width),
        "height": float(scene.height),
        "wraps": bool(scene.wraps),
        "fog": scene.vision is not None,
        "kinds": [_kind(marks) for marks in scene.marks],
        "colours": {"players": PLAYER_COLOURS, "neutral": NEUTRAL, "board": BACKGROUND, "own": shapes.OWN},
    }
    match scene.palette:
        case Tiles(colours):
            board["ground"] = {"table": scene.palette.table, "tiles": list(colours)}
        case Ramp(name):
            board["ground"] = {"table": scene.palette.table, "amount": name}
    return board


def _kind(marks: Marks) -> dict[str, Any]:
    shape = [asdict(part) | {"type": type(part).__name__} for part in marks.kind.shape]
    return vars(marks.kind) | {"shape": shape, "full": float(marks.full)}
