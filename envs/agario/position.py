"""A position as plain rows, in the original's terms, and the state that holds it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from envs.agario.config import MAX_FRAGMENTS, Config
from envs.agario.rules.bodies import append_fragment, head, stir_viruses, top_speed
from envs.agario.rules.fog import show
from envs.agario.rules.food import append_food
from envs.agario.rules.maps import clear
from envs.agario.state import MAX_FOOD, ROOM, State, food_to_come, lists, new_state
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
    """Each list has rows of its `COLUMNS`. Owners count from 1, as in the original."""

    fragments: Table
    ejections: Table = ()
    viruses: Table = ()
    food: Table = ()
    scores: Sequence[int] = ()
    tick: int = 0
    next_id: int = 1_000_000

    @classmethod
    def of(cls, state: State, game: int = 0) -> "Position":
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
        """One game in this position. A constant that the config leaves open has its least value.

        It is written over `reuse`, an earlier result for this config, if that has room.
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
        slots = max(len(ejections), len(viruses)) // ROOM + 1
        room = len(food) + food_to_come(config.ticks) - food_to_come(self.tick)
        fits = (
            reuse is not None and reuse.viruses.shape[1] >= slots * ROOM and reuse.food.shape[1] >= len(food)
        )
        state = reuse if reuse is not None and fits else new_state(config, 1, slots, room)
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
        if "owner" in columns and not set(table[:, columns.index("owner")].tolist()) <= {
            *range(1, config.players + 1)
        }:
            raise InputError(f"the owners of the {name} must be from 1 to {config.players}")
        if (
            name == "fragments"
            and not ((table[:, 2:4] >= 0) & (table[:, 2:4] <= (config.width, config.height))).all()
        ):
            raise InputError("a fragment lies outside the world")
        if name == "food" and (table[:, 0] < 0).any():
            raise InputError("a food's id is negative")
        return table


@Compiled
def _complete(state: State, fragments: int, ejections: int, viruses: int, food: Array, tick: int) -> None:
    """Work out all that follows from the rows."""
    progress = state.games[0]
    clear(state, 0)
    progress.tick, progress.ejections, progress.viruses = tick, ejections, viruses
    for index in range(fragments):
        fragment = state.fragments[0, index]
        append_fragment(state, 0, fragment.owner)
        head(fragment, fragment.angle)
        fragment.top_speed, fragment.weighed = top_speed(state.rules[0], fragment.mass), 0.0
    for index in range(ejections):
        head(state.ejections[0, index], state.ejections[0, index].angle)
    for index in range(viruses):
        head(state.viruses[0, index], state.viruses[0, index].angle)
    stir_viruses(progress)
    for index in range(len(food)):
        append_food(state, 0, food[index, 1], food[index, 2], int(food[index, 0]))
    show(state, 0)
