"""A position written as plain rows in the original engine's terms, and its conversion to a state."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from envs.agario.config import MAX_FOOD, MAX_FRAGMENTS, Config, food_to_come
from envs.agario.rules.bodies import append_fragment, set_angle, top_speed, wake_viruses
from envs.agario.rules.fog import update_sights
from envs.agario.rules.food import append_food
from envs.agario.rules.opening import clear
from envs.agario.state import OBJECTS_PER_SLOT, State, lists, new_state
from envs.core.errors import InputError
from envs.core.kernel import Array, Compiled

COLUMNS = {
    "fragments": ("owner", "number", "x", "y", "mass", "radius", "speed", "angle", "flying", "timer"),
    "ejections": ("id", "owner", "x", "y", "speed", "angle"),
    "viruses": ("id", "x", "y", "mass", "speed", "angle", "feed_angle"),
    "food": ("id", "x", "y"),
}
MAX_OBJECTS = 100_000

Table = Sequence[Sequence[Any]]


@dataclass(frozen=True)
class Position:
    """One moment of a game. Each table is a sequence of rows, whose columns `COLUMNS` names."""

    fragments: Table
    """Rows of owner, number, x, y, mass, radius, speed, angle, flying and timer. Owners count from 1."""
    ejections: Table = ()
    """Rows of id, owner, x, y, speed and angle."""
    viruses: Table = ()
    """Rows of id, x, y, mass, speed, angle and feed angle."""
    food: Table = ()
    """Rows of id, x and y."""
    scores: Sequence[int] = ()
    """Each player's score. If it is empty, all scores are 0."""
    tick: int = 0
    """The ticks played."""
    next_id: int = 1_000_000
    """The id of the next object to appear."""

    @classmethod
    def of(cls, state: State, game: int = 0) -> "Position":
        """Return the position of one game of a state."""
        fragments, ejections, viruses, food = [
            [
                [value + 1 if name == "owner" else value for name, value in zip(names, row, strict=True)]
                for row in rows[list(names)].tolist()
            ]
            for names, rows in zip(COLUMNS.values(), lists(state, game), strict=True)
        ]
        progress, scores = state.games[game], state.players["score"][game].tolist()
        return cls(fragments, ejections, viruses, food, scores, int(progress.tick), int(progress.next_id))

    def state(self, config: Config, reuse: State | None = None) -> State:
        """Return a state with one game in this position. Raises `InputError` if the position is impossible.

        Args:
            config: The settings. A constant that it leaves open takes its least value.
            reuse: An earlier result for this config, which is overwritten if it has enough room.
        """
        fragments, ejections, viruses, food = tables = [self._table(name, config) for name in COLUMNS]
        owners = np.bincount(fragments[:, 0].astype(int), minlength=1)
        if not 0 < owners.max() <= MAX_FRAGMENTS:
            raise InputError(f"a position needs a fragment, and a player has at most {MAX_FRAGMENTS}")
        if (fragments[:, 4:6] <= 0).any() or (fragments[:, 4:6] > 1e9).any():
            raise InputError("a fragment's mass and radius must be from above 0 to 1e9")
        if len(self.scores) not in (0, config.players) or not 0 <= self.tick <= config.ticks:
            raise InputError(
                f"the position's scores or tick do not fit {config.players} players and {config.ticks} ticks"
            )
        slots = max(len(ejections), len(viruses)) // OBJECTS_PER_SLOT + 1
        food_slots = len(food) + food_to_come(config.ticks) - food_to_come(self.tick)
        state, objects = reuse, slots * OBJECTS_PER_SLOT
        if state is None or state.viruses.shape[1] < objects or state.food.shape[1] < len(food):
            state = new_state(config, 1, slots, food_slots)
        for (name, columns), table in zip(list(COLUMNS.items())[:-1], tables, strict=False):
            rows = getattr(state, name)[0, : len(table)]
            for column, values in zip(columns, table.T, strict=True):
                rows[column] = values - 1 if column == "owner" else values
        _complete(state, len(fragments), len(ejections), len(viruses), food, self.tick)
        state.games["next_id"], state.players["score"] = self.next_id, list(self.scores) or 0
        return state

    def _table(self, name: str, config: Config) -> Array:
        columns, rows = COLUMNS[name], getattr(self, name)
        try:
            table = np.array(rows, np.float64).reshape(len(rows), len(columns))
        except (TypeError, ValueError):
            raise InputError(
                f"each of the {name} must be {len(columns)} numbers: {', '.join(columns)}"
            ) from None
        if len(table) > (limit := MAX_FOOD if name == "food" else MAX_OBJECTS):
            raise InputError(f"a position has at most {limit:,} {name}, not {len(table):,}")
        if not (np.abs(table) < 2**31).all():
            raise InputError(f"the {name} hold a number that is too large or not finite")
        players, world = set(range(1, config.players + 1)), (config.width, config.height)
        if "owner" in columns and set(table[:, columns.index("owner")].tolist()) - players:
            raise InputError(f"the owners of the {name} must be from 1 to {config.players}")
        if name == "fragments" and ((table[:, 2:4] < 0) | (table[:, 2:4] > world)).any():
            raise InputError("a fragment lies outside the world")
        if name == "food" and (table[:, 0] < 0).any():
            raise InputError("a food's id is negative")
        return table


@Compiled
def _complete(state: State, fragments: int, ejections: int, viruses: int, food: Array, tick: int) -> None:
    """Work out the rest of the state from the rows that were copied into it."""
    progress = state.games[0]
    clear(state, 0)
    progress.tick, progress.ejections, progress.viruses = tick, ejections, viruses
    for index in range(fragments):
        fragment = state.fragments[0, index]
        append_fragment(state, 0, fragment.owner)
        set_angle(fragment, fragment.angle)
        fragment.top_speed, fragment.weighed = top_speed(state.rules[0], fragment.mass), 0.0
    for index in range(ejections):
        set_angle(state.ejections[0, index], state.ejections[0, index].angle)
    for index in range(viruses):
        set_angle(state.viruses[0, index], state.viruses[0, index].angle)
    wake_viruses(progress)
    for index in range(len(food)):
        append_food(state, 0, food[index, 1], food[index, 2], int(food[index, 0]))
    update_sights(state, 0)
