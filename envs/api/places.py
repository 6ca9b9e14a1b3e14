"""PettingZoo agents that stay for the whole game: each is a place, which holds one unit at a time."""

from heapq import heappop, heappush
from itertools import repeat
from typing import Annotated, Any, cast

import numpy as np

from envs.api.adapter import Adapter
from envs.api.roster import Roster, Step, name_of
from envs.core.batch import Batch
from envs.core.batch.episodes import DRAWN_SEAT, EVERY_SEAT
from envs.core.game import NO_UNIT
from envs.core.glance import Glance
from envs.core.kernel import Array
from envs.core.rows import ROW, Rows
from envs.core.settings import between, check

MaxUnits = Annotated[int, between(1, 4096)]
_NO_PLACE = -1


class Places(Roster):
    """Gives each player a fixed number of agents, and keeps each unit in one of them until it ends.

    A unit that finds no free place is given the game's `idle` order until one is free.

    Args:
        adapter: That of a batch of one game.
        max_units: The places of each player, or `None` in a game where a player has only one unit.
    """

    def __init__(self, adapter: Adapter, max_units: int | None) -> None:
        super().__init__(adapter)
        scenario, seating = self.batch.scenario, self.batch.episodes["seating"].item()
        count = 1 if max_units is None else check("max_units", max_units, MaxUnits)
        players = range(scenario.seats) if seating == EVERY_SEAT or scenario.seats == 1 else [seating]
        if players == [DRAWN_SEAT]:
            self.names = [f"learner_{place}" for place in range(count)]
        elif max_units is None:
            self.names = [name_of(player, player) for player in players]
        else:
            self.names = [f"player_{player}_place_{place}" for player in players for place in range(count)]
        self._count, self._seats = count, scenario.seats
        self._blank: dict[str, Any] = dict.fromkeys(self.names, False)
        self._no_rewards = dict.fromkeys(self.names, 0.0)
        size, actions = len(self.names), self.batch.actions.count
        observation = np.zeros((size, *scenario.layout.shape), scenario.layout.dtype)
        self._table = Rows(np.zeros(size, ROW), observation, np.zeros((size, actions), np.bool_))
        """The observation and the mask that each place shows."""
        self._only_first_action = np.arange(actions) == 0
        glances = scenario.game.one_unit_each and seating == EVERY_SEAT
        self._glance = Glance(cast(Batch, self.batch)) if glances else None
        self._is_always_full = count == 1 and (scenario.game.one_unit_each or scenario.game.lone_unit)

    def reset(self) -> None:
        super().reset()
        seat, count = self.batch.episodes["seat"].item(), self._count
        players = range(self._seats) if seat == EVERY_SEAT else [seat]
        self._places_of = {player: range(at * count, (at + 1) * count) for at, player in enumerate(players)}
        self._free = {player: list(places) for player, places in self._places_of.items()}
        """A heap for each player."""
        self._place_of: dict[int, int] = {}
        """By the unit's key."""
        self._vacated: list[int] = []
        """The places that show the end of their unit in this step."""
        self._unplaced = dict.fromkeys(players, 0)
        self._deciding_places: set[int] = set()
        self._units: bytes | None = None
        """The ids and players of the rows that were last given their places."""
        self._truncated, self._rewards, self.living = False, self._no_rewards.copy(), self._blank
        extra = {"unit": NO_UNIT, "unit_terminated": False, "unplaced_units": 0}
        self._templates = [
            self._new_template(player, False) | extra for player in players for _ in range(count)
        ]
        self._table.observation[:], self._table.mask[:] = 0, self._only_first_action
        for player in players if self.batch.scenario.game.one_unit_each else ():
            self._find_place(player * self._seats + player)

    def close(self, closed: Rows) -> None:
        self._units, self._truncated = None, bool(closed.truncated.any())
        for row, key in enumerate(self._keys(closed)):
            if (place := self._place_of.pop(key, None)) is not None:
                self._copy_row(closed, row, place)
                self._rewards[self.names[place]] += closed.reward.item(row)
                self._vacated.append(place)

    def show(self, is_over: bool) -> Step:
        rows, rewards, blank, table = self.batch.rows, self._rewards, self._blank, self._table
        units = rows.id.tobytes() + rows.player.tobytes()
        newly_placed = () if units == self._units else self._assign(rows)
        self._units = units
        if self._is_always_full and len(rows.info) == len(blank):
            table = rows
        else:
            if self._glance and len(rows.info) + len(self._vacated) < self._seats:
                glanced = self._glance()
                for key, place in self._place_of.items():
                    self._copy_row(glanced, key % self._seats, place)
            if self._vacated and not is_over:
                table.mask[self._vacated] = self._only_first_action
            table.observation[self._targets] = rows.observation[self._placed_rows]
            table.mask[self._targets] = rows.mask[self._placed_rows]
        for row in rows.reward.nonzero()[0].tolist():
            # What a unit earned while it had no place is not the reward of any agent's action.
            if (place := self._places[row]) != _NO_PLACE and (row not in newly_placed or rows.first[row]):
                rewards[self.names[place]] += rows.reward.item(row)
        self._note_results(is_over)
        step: Step = blank.copy(), rewards, blank.copy(), blank.copy(), blank.copy()
        if is_over:
            flags = step[3] if self._truncated else step[2]
            flags.update(dict.fromkeys(blank, True))
            self.living = {}
        self._fill(step, self.names, self._templates, table)
        self._rewards = self._no_rewards.copy()
        while self._vacated:
            self._clear(self._vacated.pop())
        return step

    def deciding_rows(self) -> Rows:
        return self.batch.rows[self._placed_rows] if self.deciding else self.batch.rows[:0]

    def play(self, actions: Array) -> None:
        batch = self.batch
        if actions.ndim > 1:
            actions = batch.numbered(actions, batch.rows[self._placed_rows])
        if len(actions) < len(self._places):
            chosen, actions = actions, np.full(len(self._places), batch.scenario.game.idle, np.int64)
            actions[self._placed_rows] = chosen
        batch.step_unchecked(actions)

    def _keys(self, rows: Rows) -> list[int]:
        """One number for each row's unit, which tells it from every other in the game."""
        return (rows.id * self._seats + rows.player).tolist()

    def _copy_row(self, rows: Rows, row: int, place: int) -> None:
        self._table.observation[place], self._table.mask[place] = rows.observation[row], rows.mask[row]
        self._templates[place]["unit_terminated"] = rows.terminated.item(row)

    def _assign(self, rows: Rows) -> set[int]:
        """Find the place of each row. Return the rows that had none before and have one now."""
        keys, newly_placed, unplaced = self._keys(rows), set(), dict.fromkeys(self._unplaced, 0)
        places = self._places = list(map(self._place_of.get, keys, repeat(_NO_PLACE)))
        for key, row in sorted((keys[row], row) for row, place in enumerate(places) if place == _NO_PLACE):
            places[row] = self._find_place(key)
            if places[row] == _NO_PLACE:
                unplaced[key % self._seats] += 1
            else:
                newly_placed.add(row)
        self._placed_rows: Any = slice(None)
        if any(unplaced.values()):
            self._placed_rows = np.flatnonzero(np.array(places) != _NO_PLACE)
            places = [place for place in places if place != _NO_PLACE]
        is_run = places and places == list(range(places[0], places[-1] + 1))  # a slice copies faster
        self._targets = slice(places[0], places[-1] + 1) if is_run else np.array(places, np.intp)
        self.deciding = list(map(self.names.__getitem__, places))

        before, self._deciding_places = self._deciding_places, set(places)
        for place in before ^ self._deciding_places:
            self._templates[place]["decides"] = place not in before
        for player, count in unplaced.items():
            for place in self._places_of[player] if count != self._unplaced[player] else ():
                self._templates[place]["unplaced_units"] = count
        self._unplaced = unplaced
        return newly_placed

    def _find_place(self, key: int) -> int:
        """Give a unit its player's first free place, or else one whose unit has just ended."""
        unit, player = divmod(key, self._seats)
        if self._free[player]:
            place = heappop(self._free[player])
        else:
            own = self._places_of[player]
            untaken = (at for at in self._vacated if at in own and not self._is_held(at))
            if (place := min(untaken, default=_NO_PLACE)) == _NO_PLACE:
                return _NO_PLACE
        self._place_of[key], self._templates[place]["unit"] = place, unit
        return place

    def _is_held(self, place: int) -> bool:
        info = self._templates[place]
        return info["unit"] * self._seats + info["player"] in self._place_of

    def _clear(self, place: int) -> None:
        """Remove what a place showed of its unit's end."""
        info = self._templates[place]
        info["unit_terminated"] = False
        if not self._is_held(place):
            info["unit"], self._table.observation[place] = NO_UNIT, 0
            heappush(self._free[info["player"]], place)
