"""A ring of rows in which each row points to the same unit's next one.

Rows are known by serial number; row n is stored at `n % capacity` until the ring comes round.
Each observation is stored once, as the view's compact codes.
"""

from typing import NamedTuple

import numpy as np

from envs.core.kernel import Array, Compiled, Record, kernel, record
from envs.core.rows import Rows
from envs.core.scenario import Scenario

# Values of `next` beside serial numbers.
WAITING = -1  # the unit has had no later row yet; also a truncated unit's last row, which has no action
TERMINATED = -2

LINK = record(next=np.int64, reward=np.float32, action=np.int32)
_RING = ("codes", "masks", "links")


class Returns(NamedTuple):
    """A sample for n-step learning: `total + discount x value(row ahead)` estimates the row's value."""

    rows: Array
    ahead: Array
    total: Array
    discount: Array


class Experience:
    def __init__(self, scenario: Scenario, games: int, capacity: int) -> None:
        self.capacity = capacity
        self.codes = np.zeros((capacity, scenario.layout.size), scenario.layout.dtype)
        self.masks = np.zeros((capacity, len(scenario.game.actions)), np.bool_)
        self.links = np.zeros(capacity, LINK)
        """The action taken in each row, the reward that followed it, and the unit's next row."""
        self.count = 0
        """Rows ever added: the next serial number."""
        self.oldest = 0
        """The first serial number that is still stored."""
        self._latest = np.full((games, scenario.seats, 1), WAITING)
        # A delayed reward is paid whole at a truncation, and the last row's value would count it again.
        self._bootstraps = scenario.options.reward != "delayed"

    def places(self, first: int, end: int) -> Array:
        return np.arange(first, end) % self.capacity

    def add(self, rows: Rows, codes: Array, masks: Array) -> None:
        """Take a table of `rows` or `closed`, with its codes and masks as the learner sees them.

        A terminated unit only closes its last row.
        """
        slots = int(rows.slot.max(initial=0)) + 1
        if slots > self._latest.shape[2]:
            self._latest = np.pad(self._latest, ((0, 0), (0, 0), (0, slots)), constant_values=WAITING)
        if 8 * len(rows) > self.capacity:  # fleets have grown
            self._resize(8 * len(rows) + self.capacity)
        ring = self.codes, self.masks, self.links
        info = rows.info
        if not self._bootstraps and rows.truncated.any():
            info = info.copy()
            info["terminated"] |= info["truncated"]
        self.count = _file(info, codes, masks, ring, self._latest, self.oldest, self.count)
        self.oldest = max(self.oldest, self.count - self.capacity)

    def sample(self, rng: np.random.Generator, size: int, steps: int, gamma: float) -> Returns:
        """Draw up to `size` rows, each with up to `steps` rewards. Rows that still wait are left out."""
        serials = rng.integers(self.oldest, self.count, size)
        sample = Returns(*(np.empty(size, dtype) for dtype in (np.int64, np.int64, np.float32, np.float32)))
        kept = _look_ahead(self.links, serials, steps, gamma, *sample)
        return Returns(*(column[:kept] for column in sample))

    def advantages(self, first: int, values: Array, gamma: float, smoothing: float) -> tuple[Array, Array]:
        """Generalised advantage estimates for the rows from `first` on, given all their `values`.

        Returns the estimates, and which rows have one: those that do not wait.
        """
        estimates = np.zeros(self.count - first, np.float32)
        _estimate(self.links, first, values, gamma, smoothing, estimates)
        return estimates, self.links["next"][self.places(first, self.count)] != WAITING

    def state(self) -> dict[str, Array]:
        ring = {name: getattr(self, name)[: self.count] for name in _RING}
        return ring | {"latest": self._latest, "sizes": np.array([self.capacity, self.oldest, self.count])}

    def restore(self, state: dict[str, Array]) -> None:
        capacity, oldest, count = state["sizes"].tolist()
        self._resize(capacity)
        self.oldest, self.count, self._latest = oldest, count, state["latest"].copy()
        for name in _RING:
            getattr(self, name)[:count] = state[name]

    def _resize(self, capacity: int) -> None:
        serials = np.arange(self.oldest, self.count)
        for name in _RING:
            old = getattr(self, name)
            new = np.zeros((capacity, *old.shape[1:]), old.dtype)
            new[serials % capacity] = old[serials % self.capacity]
            setattr(self, name, new)
        self.capacity = capacity


@kernel
def _link_of(links: Array, serial: int) -> Record:
    return links[np.uint64(serial) % np.uint64(len(links))]


@kernel
def _store(values: Array, ring: Array, serial: int) -> None:
    stored = ring[np.uint64(serial) % np.uint64(len(ring))]
    for index in range(len(stored)):
        stored[index] = values[index]


@Compiled
def _file(
    rows: Array, codes: Array, masks: Array, ring: tuple[Array, ...], latest: Array, oldest: int, count: int
) -> int:
    stored_codes, stored_masks, links = ring
    for index in range(len(rows)):
        row = rows[index]
        previous = latest[row.game, row.player, row.slot]
        # A first row belongs to a new unit, whoever had the slot before.
        if not row.first and previous >= max(oldest, count - len(links)):
            link = _link_of(links, previous)
            link.reward, link.next = row.reward, TERMINATED if row.terminated else count
        if not row.terminated:
            link = _link_of(links, count)
            link.reward, link.next, link.action = 0.0, WAITING, 0
            _store(codes[index], stored_codes, count)
            _store(masks[index], stored_masks, count)
            latest[row.game, row.player, row.slot] = count
            count += 1
    return count


@Compiled
def _look_ahead(
    links: Array,
    serials: Array,
    steps: int,
    gamma: float,
    rows: Array,
    ahead: Array,
    totals: Array,
    discounts: Array,
) -> int:
    kept = 0
    for start in serials:
        serial, total, discount = start, 0.0, 1.0
        if _link_of(links, start).next == WAITING:
            continue
        for _ in range(steps):
            link = _link_of(links, serial)
            if link.next == WAITING:
                break
            total += discount * link.reward
            if link.next == TERMINATED:
                discount = 0.0
                break
            serial, discount = link.next, discount * gamma
        rows[kept], ahead[kept] = start % len(links), serial % len(links)
        totals[kept], discounts[kept] = total, discount
        kept += 1
    return kept


@Compiled
def _estimate(
    links: Array, first: int, values: Array, gamma: float, smoothing: float, estimates: Array
) -> None:
    for index in range(len(estimates) - 1, -1, -1):
        link = _link_of(links, first + index)
        if link.next == TERMINATED:
            estimates[index] = link.reward - values[index]
        elif link.next != WAITING:
            later = link.next - first
            estimates[index] = (
                link.reward + gamma * (values[later] + smoothing * estimates[later]) - values[index]
            )
