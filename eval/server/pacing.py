"""Do the spectators' work in short stretches, between which the games and their requests go on."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Iterable
from typing import TypeVar

STRETCH_SECONDS = 0.003
QUIET_SECONDS = 0.075
"""No stretch begins so shortly before a tick. On a crowded board, a single item can take most of this."""

_Item = TypeVar("_Item")


class Pacer:
    """Shares at most half of the event loop's time between any number of jobs.

    A thread would not do: while it holds the GIL, each of the loop's system calls waits for 5 ms.

    Args:
        next_tick: Returns the time at which the next tick is due, by `time.monotonic`.
    """

    def __init__(self, next_tick: Callable[[], float]) -> None:
        self._next_tick = next_tick
        self._working, self._rests_until = asyncio.Lock(), 0.0

    async def stretches(self, job: Iterable[_Item]) -> AsyncIterator[list[_Item]]:
        """Run an iterator whose items are each quick to make, and yield the items of each stretch."""
        rest, has_more = iter(job), True
        while has_more:
            async with self._working:
                await asyncio.sleep(self._rests_until - time.monotonic())
                if 0 < (left := self._next_tick() - time.monotonic()) < QUIET_SECONDS:
                    await asyncio.sleep(left + STRETCH_SECONDS)
                began, items = time.monotonic(), []
                for item in rest:
                    items.append(item)
                    if time.monotonic() - began > STRETCH_SECONDS:
                        break
                else:
                    has_more = False
                self._rests_until = 2 * time.monotonic() - began
            yield items

    async def finish(self, job: Iterable[_Item]) -> list[_Item]:
        """Run such an iterator to its end, and return all its items."""
        return [item async for items in self.stretches(job) for item in items]
