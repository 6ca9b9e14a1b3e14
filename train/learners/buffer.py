"""The replay buffer of DQN, which also holds the rollouts of PPO and imitation.

Units are born and die, so a trajectory is no column of a table. Instead, the buffer is a ring of rows in
which each row links to the same unit's next row, and returns and advantages follow these links.
Rows have serial numbers. Row `n` lies at the index `n % capacity` until it is overwritten.
"""

from typing import NamedTuple

import numpy as np

from agents.networks.pose import Posed
from envs.core.kernel import Array, Compiled, Record, kernel, record
from envs.core.rows import Rows
from envs.core.scenario import Scenario
from train.runs.checkpoint import State

WAITING = -1
"""As `next`: the unit has no later row yet. The final observation of a truncated unit stays so."""
TERMINATED = -2
"""As `next`: the unit's episode ended with this row's action."""

LINK = record(next=np.int64, reward=np.float32, action=np.int32)


class NStepSample(NamedTuple):
    """Each field has the shape `(rows,)`. A row's target is `rewards + discounts * value(next row)`."""

    indices: Array
    """Where the sampled rows lie in the buffer."""
    next_indices: Array
    """Where the same units' rows lie, up to n steps later."""
    rewards: Array
    """The discounted sum of the rewards in between, as float32."""
    discounts: Array
    """Gamma to the power of the steps in between, or 0 after a termination, as float32."""


class ExperienceBuffer:
    """Stores each observation once, in the view's compact dtype.

    Args:
        scenario: The scenario that is played.
        players: The number of games, and the most seats in one.
        capacity: The number of rows to keep. It grows so that it always holds eight steps of all games.
        memory: The length of a recurrent network's memory, if there is one.
    """

    def __init__(self, scenario: Scenario, players: tuple[int, int], capacity: int, memory: int = 0) -> None:
        self.observations = np.zeros((capacity, scenario.layout.size), scenario.layout.dtype)
        self.masks = np.zeros((capacity, len(scenario.game.actions)), np.bool_)
        self.memories = np.zeros((capacity, memory), np.float32)
        """For each row: what a recurrent network remembered of the unit before it."""
        self.links = np.zeros(capacity, LINK)
        """For each row: the action taken, the reward that followed, and the next row's serial number."""
        self.count = 0
        """The number of rows ever added, which is the next serial number."""
        self.oldest = 0
        """The first serial number that is still stored."""
        self._latest = np.full((*players, 1), WAITING)
        self._bootstraps = scenario.options.bootstraps

    @property
    def capacity(self) -> int:
        return len(self.links)

    def indices_from(self, first: int) -> Array:
        """Return the indices of all rows from the serial number `first` on."""
        return np.arange(first, self.count) % self.capacity

    def take(self, indices: Array) -> tuple[Array, Array, Array]:
        """Return the flat observations, the masks and the int64 actions at these indices."""
        actions = self.links["action"][indices].astype(np.int64)
        return self.observations.take(indices, 0), self.masks.take(indices, 0), actions

    def add(self, rows: Rows, posed: Posed, memories: Array | None = None) -> None:
        """Add a step's table of `rows` or `closed`. A terminated row only completes its unit's last link."""
        slots = int(rows.slot.max(initial=0)) + 1
        if slots > self._latest.shape[2]:
            self._latest = np.pad(self._latest, ((0, 0), (0, 0), (0, slots)), constant_values=WAITING)
        if 8 * len(rows) > self.capacity:
            self._resize(8 * len(rows) + self.capacity)
        ring = self.observations, self.masks, self.links
        info = rows.info
        if not self._bootstraps and rows.truncated.any():
            info = info.copy()
            info["terminated"] |= info["truncated"]
        first = self.count
        self.count = _add(info, posed.observations, posed.masks, ring, self._latest, self.oldest, self.count)
        self.oldest = max(self.oldest, self.count - self.capacity)
        if memories is not None:
            self.memories[self.indices_from(first)] = memories[~info["terminated"]]

    def sample(self, rng: np.random.Generator, size: int, n_steps: int, gamma: float) -> NStepSample:
        """Draw `size` rows uniformly, and leave out those whose reward is not known yet."""
        return self.n_step_returns(rng.integers(self.oldest, self.count, size), n_steps, gamma)

    def n_step_returns(self, serials: Array, n_steps: int, gamma: float) -> NStepSample:
        """Follow the links from these rows, and leave out those whose reward is not known yet."""
        columns = [np.empty(len(serials), dtype) for dtype in (np.int64, np.int64, np.float32, np.float32)]
        kept = _n_step_returns(self.links, serials, n_steps, gamma, *columns)
        return NStepSample(*(column[:kept] for column in columns))

    def advantages(self, first: int, values: Array, gamma: float, gae_lambda: float) -> Array:
        """Return generalised advantage estimates (GAE) for all rows from the serial number `first` on.

        `values` has one value for each of those rows. A row that is `WAITING` only serves to bootstrap
        from, and gets 0.
        """
        advantages = np.zeros(self.count - first, np.float32)
        _gae(self.links, first, values, gamma, gae_lambda, advantages)
        return advantages

    def state(self) -> State:
        """Only the rows from `oldest` on are stored, in the order in which they lie in the ring."""
        indices = np.sort(self.indices_from(self.oldest))
        return {name: array.take(indices, 0) for name, array in self._stored_ring().items()} | {
            "latest": self._latest,
            "sizes": np.array([self.capacity, self.oldest, self.count]),
        }

    def restore(self, state: State) -> None:
        capacity, oldest, count = state["sizes"].tolist()
        self._resize(capacity)
        self.oldest, self.count, self._latest = oldest, count, state["latest"].copy()
        indices = np.sort(self.indices_from(oldest))
        for name, array in self._stored_ring().items():
            # An older checkpoint of a ring that had just grown also holds its unused rows.
            array[indices] = state[name][indices] if len(state[name]) > len(indices) else state[name]

    def _stored_ring(self) -> State:
        ring = {"codes": self.observations, "masks": self.masks, "links": self.links}
        return ring | ({"memories": self.memories} if self.memories.size else {})

    def _resize(self, capacity: int) -> None:
        serials = np.arange(self.oldest, self.count)

        def resized(old: Array) -> Array:
            new = np.zeros((capacity, *old.shape[1:]), old.dtype)
            new[serials % capacity] = old[serials % len(old)]
            return new

        self.observations, self.masks = resized(self.observations), resized(self.masks)
        self.memories, self.links = resized(self.memories), resized(self.links)


@kernel
def _link_of(links: Array, serial: int) -> Record:
    return links[np.uint64(serial) % np.uint64(len(links))]


@kernel
def _store(values: Array, ring: Array, serial: int) -> None:
    stored = ring[np.uint64(serial) % np.uint64(len(ring))]
    for index in range(len(stored)):
        stored[index] = values[index]


@Compiled
def _add(
    rows: Array, observations: Array, masks: Array, ring: tuple, latest: Array, oldest: int, count: int
) -> int:
    stored_observations, stored_masks, links = ring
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
            _store(observations[index], stored_observations, count)
            _store(masks[index], stored_masks, count)
            latest[row.game, row.player, row.slot] = count
            count += 1
    return count


@Compiled
def _n_step_returns(
    links: Array,
    serials: Array,
    n_steps: int,
    gamma: float,
    indices: Array,
    next_indices: Array,
    rewards: Array,
    discounts: Array,
) -> int:
    kept = 0
    for start in serials:
        serial, total, discount = start, 0.0, 1.0
        if _link_of(links, start).next == WAITING:
            continue
        for _ in range(n_steps):
            link = _link_of(links, serial)
            if link.next == WAITING:
                break
            total += discount * link.reward
            if link.next == TERMINATED:
                discount = 0.0
                break
            serial, discount = link.next, discount * gamma
        indices[kept], next_indices[kept] = start % len(links), serial % len(links)
        rewards[kept], discounts[kept] = total, discount
        kept += 1
    return kept


@Compiled
def _gae(links: Array, first: int, values: Array, gamma: float, gae_lambda: float, advantages: Array) -> None:
    for row in range(len(advantages) - 1, -1, -1):
        link = _link_of(links, first + row)
        if link.next == TERMINATED:
            advantages[row] = link.reward - values[row]
        elif link.next != WAITING:
            later = link.next - first
            advantages[row] = (
                link.reward + gamma * (values[later] + gae_lambda * advantages[later]) - values[row]
            )
