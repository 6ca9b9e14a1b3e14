"""What a page keeps of every step: the scene, the scores, the units, and their actions, masks and rewards."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np

from envs.core import shapes
from envs.core.game import NO_UNIT, Engine, State
from envs.core.kernel import Array
from envs.core.rows import Rows
from envs.core.scenario import Scenario
from envs.core.scene import (
    BACKGROUND,
    COLUMNS,
    NEUTRAL,
    NONE,
    PLAYER_COLOURS,
    UNEXPLORED,
    Marks,
    Ramp,
    Scene,
    Tiles,
)
from eval.viewer.packing import Block, float_bits
from eval.viewer.replay import Moves, scores_of

STEPS_PER_BLOCK = 32
CONTROL_SCALE = 1000
"""Continuous actions are multiplied by this and stored as integers."""

_REWARD_ROW = 3  # in a table of decisions
_FINE_UP_TO = 256  # on a larger board, a tenth of a unit of length is less than a pixel


class PackedScenes(NamedTuple):
    """The scenes of a game, as a page holds them."""

    board: dict[str, Any]
    """The description of the board."""
    series: bytes
    """A block with all that spans the whole game."""
    blocks: list[bytes]


class SceneTimeline:
    """The scenes of one game, in blocks that each unpack alone, so that the page can jump to any step."""

    def __init__(self, scenario: Scenario) -> None:
        self.blocks: list[bytes] = []
        self._scenario, self._units = scenario, _Units(scenario.engine)
        self._series: list[list[int]] = []
        self._pending: list[tuple[list[Array], Array | None, list[str]]] = []

    def add(self, state: State) -> None:
        """Append the next step, which is game 0 of `state`."""
        scenario = self._scenario
        scene = scenario.game.scene(state, 0)
        if not self._series:
            self._start(scene)
        tables = [marks.table() for marks in _layers(scene)]
        ground = None if scene.ground is None else scene.ground.astype(np.int32).ravel()
        if scene.explored is not None:
            self._unexplored_steps += ~scene.explored
        self._units.add(len(self._series), state, tables[: len(scene.marks)])
        self._pending.append((tables, ground, [scene.caption, *scene.players]))
        self._series.append([int(scenario.engine.turns(state, 0)), *scores_of(scenario, state)])
        if len(self._pending) == STEPS_PER_BLOCK:
            self.blocks.append(self._pending_block())
            self._pending = []

    def packed(self) -> PackedScenes:
        """Return the steps so far. More may be added afterwards."""
        last = [self._pending_block()] if self._pending else []
        block = Block()
        tables: dict[str, Iterable[Array]] = {
            "series": np.transpose(self._series),
            "units": self._units.table(),
            "unexploredSteps": [cells.ravel() for cells in self._unexplored_steps],
        }
        content = {name: [block.integers(np.diff(row, prepend=0)) for row in tables[name]] for name in tables}
        return PackedScenes(self._board, block.compress(content), self.blocks + last)

    def _start(self, first: Scene) -> None:
        length = 100 if max(first.width, first.height) <= _FINE_UP_TO else 10
        scales = {"x": length, "y": length, "size": 100, "value": 10, "dx": 100, "dy": 100}
        self._scales = np.array([scales.get(name, 1) for name in COLUMNS])
        self._board = _board(first) | {"columns": COLUMNS, "scales": self._scales.tolist()}
        self._unexplored_steps = np.zeros(0 if first.explored is None else first.explored.shape, np.int32)

    def _pending_block(self) -> bytes:
        block, (steps, grounds, texts) = Block(), zip(*self._pending, strict=True)
        content: dict[str, Any] = {"texts": texts, "layers": []}
        for layer in zip(*steps, strict=True):
            tables = [np.rint(table * self._scales[:, None]).astype(np.int64) for table in layer]
            content["layers"].append(block.tables(tables, _identify_marks))
        if grounds[0] is not None:
            changes = np.diff(grounds, axis=0, prepend=np.int32(0)).ravel()
            cells = np.flatnonzero(changes)
            content["ground"] = [block.integers(np.diff(cells, prepend=0)), block.integers(changes[cells])]
        return block.compress(content)


class _Units:
    """Every unit of a game, since a mark names only a slot, which passes from one unit to another.

    A slot is empty for at least one step in between, so the engine is asked only about newly filled ones.
    """

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._lives: dict[tuple[int, int], list[int]] = {}
        """By owner and id: the unit's slot, and its first and its last step."""
        self._present: dict[tuple[int, int], list[int]] = {}
        """The same lists by owner and slot, for the units of the last step."""

    def add(self, step: int, state: State, tables: Sequence[Array]) -> None:
        """Note the units that a step's tables of marks show."""
        before, self._present = self._present, {}
        for owner, slot in {(int(o), int(s)) for table in tables for o, s in _owners_and_slots(table)}:
            if (life := before.get((owner, slot))) is None:
                if (unit := int(self._engine.unit_id(state, 0, owner, slot))) == NO_UNIT:
                    continue
                life = self._lives.setdefault((owner, unit), [slot, step, step])
            life[-1], self._present[owner, slot] = step, life

    def table(self) -> Array:
        """Return the rows owner, id, slot, first step and last step, with the units in that order."""
        return np.array(sorted([*unit, *life] for unit, life in self._lives.items()), int).reshape(-1, 5).T


class DecisionTimeline:
    """Every decision of a game. A decision's reward is known once its unit decides again or ends."""

    def __init__(self) -> None:
        self._tables: list[Array] = []
        self._reward_rows: list[tuple[Array, bool]] = []

    def add(self, units: Array, masks: Array, moves: Moves, closed: Rows) -> None:
        """Append a step, given its rows' `info`, masks and actions, and the units that it closed."""
        head = [units["player"], units["id"], moves.numbers, np.zeros_like(moves.numbers)]
        controls = np.rint(moves.controls.T * CONTROL_SCALE).astype(np.int64)
        self._tables.append(np.vstack([*head, np.packbits(masks, 1, "little").T, controls]))
        self._reward_rows += [(units, True), (closed.info.copy(), False)]

    def blocks(self) -> list[bytes]:
        """Return the blocks. A step's table holds player, id, action, reward, mask and controls."""
        if not self._tables:
            return []
        rewards = np.split(self._rewards(), np.cumsum([table.shape[1] for table in self._tables])[:-1])
        for table, step_rewards in zip(self._tables, rewards, strict=True):
            table[_REWARD_ROW] = float_bits(step_rewards)
        blocks = []
        for first in range(0, len(self._tables), STEPS_PER_BLOCK):
            block, tables = Block(), self._tables[first : first + STEPS_PER_BLOCK]
            blocks.append(block.compress(block.tables(tables, lambda table: table[1] << 16 | table[0])))
        return blocks

    def _rewards(self) -> Array:
        """Return each decision's reward, which is in its unit's next row, or NaN if there is none."""
        player, unit, reward = (
            np.concatenate([info[name] for info, _ in self._reward_rows])
            for name in ("player", "id", "reward")
        )
        decides = np.concatenate([np.full(len(info), is_row) for info, is_row in self._reward_rows])
        order, rewards = np.lexsort((unit, player)), np.full(len(unit), np.nan)
        same = (np.diff(player[order]) == 0) & (np.diff(unit[order]) == 0)
        rewards[order[:-1][same]] = reward[order[1:][same]]
        return rewards[decides]


def _layers(scene: Scene) -> list[Marks]:
    return [*scene.marks, *([] if scene.vision is None else [scene.vision])]


def _owners_and_slots(table: Array) -> list[list[float]]:
    return table[2:4, (table[2] != NONE) & (table[3] != NONE)].T.tolist()


def _identify_marks(table: Array) -> Array:
    """Identify a unit's marks by its slot, a player's others by their order, and the rest by position."""
    x, y, owner, slot = table[:4]
    return np.where(owner == NONE, -1 - (abs(x) << 24 | abs(y)), owner << 24 | slot - NONE)


def _board(scene: Scene) -> dict[str, Any]:
    board = {
        "width": float(scene.width),
        "height": float(scene.height),
        "wraps": bool(scene.wraps),
        "fog": scene.vision is not None,
        "kinds": [_kind(marks) for marks in scene.marks],
        "colours": {
            "players": PLAYER_COLOURS,
            "neutral": NEUTRAL,
            "board": BACKGROUND,
            "unexplored": UNEXPLORED,
            "own": shapes.OWN,
        },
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
