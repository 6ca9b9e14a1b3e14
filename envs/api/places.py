"""PettingZoo agents that stay for the whole game: each is a place, which holds one unit at a time."""

from heapq import heappop, heappush
from itertools import repeat
from typing import Annotated, Any

import numpy as np

from envs.api.adapter import Adapter
from envs.api.agent_ids import Roster, Step, name_of
from envs.core.batch.episodes import DRAWN_SEAT, EVERY_SEAT
from envs.core.game import NO_UNIT
from envs.core.glance import Glance
from envs.core.rows import Rows
from envs.core.settings import between, check

MAX_UNITS = 4096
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
        count = check(
            "max_units", 1 if max_units is None else max_units, Annotated[int, between(1, MAX_UNITS)]
        )
        players = range(scenario.seats) if seating == EVERY_SEAT or scenario.seats == 1 else [seating]
        if players == [DRAWN_SEAT]:
            self.names = [f"learner_{place}" for place in range(count)]
        elif max_units is None:
            self.names = [name_of(player, player) for player in players]
        else:
            self.names = [f"player_{player}_place_{place}" for player in players for place in range(count)]
        self._count, self._seats = count, scenario.seats
        self._blank, self._no_rewards = dict.fromkeys(self.names, False), dict.fromkeys(self.names, 0.0)
        self._observation = np.zeros((len(self.names), *scenario.layout.shape), scenario.layout.dtype)
        self._mask = np.zeros((len(self.names), self.batch.actions.count), np.bool_)
        self._only_first_action = np.arange(self.batch.actions.count) == 0
        glances = scenario.game.one_unit_each and seating == EVERY_SEAT
        self._glance = Glance(self.batch) if glances else None  # type: ignore[arg-type]

    def reset(self) -> None:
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
        self._infos = [self.new_info(player, False) | extra for player in players for _ in range(count)]
        self._observation[:], self._mask[:] = 0, self._only_first_action
        for player in players if self.batch.scenario.game.one_unit_each else ():
            self._find_place(player * self._seats + player)

    def close(self, closed: Rows) -> None:
        self._units, self._truncated = None, bool(closed.truncated.any())
        for row, key in enumerate(self._keys(closed)):
            if (place := self._place_of.pop(key, None)) is not None:
                self._observation[place], self._mask[place] = closed.observation[row], closed.mask[row]
                self._rewards[self.names[place]] += closed.reward.item(row)
                self._infos[place]["unit_terminated"] = closed.terminated.item(row)
                self._vacated.append(place)

    def show(self) -> Step:
        batch, rows, rewards, blank = self.batch, self.batch.rows, self._rewards, self._blank
        is_over = len(batch.finished) > 0
        if self._glance and len(rows.info) + len(batch.closed.info) < self._seats:
            self._show_waiting(self._glance())
        if self._vacated and not is_over:
            self._mask[self._vacated] = self._only_first_action
        units = rows.id.tobytes() + rows.player.tobytes()
        newly_placed = () if units == self._units else self._assign(rows)
        self._units = units
        self._observation[self._targets] = rows.observation[self._placed_rows]
        self._mask[self._targets] = rows.mask[self._placed_rows]
        for row in rows.reward.nonzero()[0].tolist():
            # What a unit earned while it had no place is not the reward of any agent's action.
            if (place := self._places[row]) != _NO_PLACE and (row not in newly_placed or rows.first[row]):
                rewards[self.names[place]] += rows.reward.item(row)
        self.note_results(self._infos)
        step: Step = blank.copy(), rewards, blank.copy(), blank.copy(), blank.copy()  # type: ignore[assignment]
        if is_over:
            step[3 if self._truncated else 2].update(dict.fromkeys(blank, True))
            self.living = {}
        self.fill(step, self.names, self._infos, self._observation, self._mask)
        self._rewards = self._no_rewards.copy()
        while self._vacated:
            self._clear(self._vacated.pop())
        return step

    def play(self, actions: Any) -> None:
        batch = self.batch
        if len(self.deciding) == len(self._places):
            batch.step(actions)
            return
        orders = np.full(len(self._places), batch.scenario.game.idle, np.int64)
        checked = batch.checked(actions, len(self.deciding)) if self.deciding else orders[:0]
        if checked.ndim > 1:
            checked = batch.numbered(checked, batch.rows[self._placed_rows])
        orders[self._placed_rows] = checked
        batch.step_unchecked(orders)

    def _keys(self, rows: Rows) -> list[int]:
        """One number for each row's unit, which tells it from every other in the game."""
        return (rows.id * self._seats + rows.player).tolist()

    def _show_waiting(self, heroes: Rows) -> None:
        for key, place in self._place_of.items():
            player = key % self._seats
            self._observation[place], self._mask[place] = heroes.observation[player], heroes.mask[player]
            self._infos[place]["unit_terminated"] = heroes.terminated.item(player)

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
        self._targets = np.array(places, np.intp)
        self.deciding = list(map(self.names.__getitem__, places))

        before, self._deciding_places = self._deciding_places, set(places)
        for place in before ^ self._deciding_places:
            self._infos[place]["decides"] = place not in before
        for player, count in unplaced.items():
            for place in self._places_of[player] if count != self._unplaced[player] else ():
                self._infos[place]["unplaced_units"] = count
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
        self._place_of[key], self._infos[place]["unit"] = place, unit
        return place

    def _is_held(self, place: int) -> bool:
        info = self._infos[place]
        return info["unit"] * self._seats + info["player"] in self._place_of

    def _clear(self, place: int) -> None:
        """Remove what a place showed of its unit's end."""
        info = self._infos[place]
        info["unit_terminated"] = False
        if not self._is_held(place):
            info["unit"], self._observation[place] = NO_UNIT, 0
            heappush(self._free[info["player"]], place)
