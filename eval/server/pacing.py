"""Do the spectators' work in short stretches, between which the games and their requests go on."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterable
from typing import TypeVar

STRETCH_SECONDS = 0.003

_Item = TypeVar("_Item")


class Pacer:
    """Shares at most half of the event loop's time between any number of jobs.

    A thread would not do: while it holds the GIL, each of the loop's system calls waits for 5 ms.
    """

    def __init__(self) -> None:
        self._working, self._rests_until = asyncio.Lock(), 0.0

    async def stretches(self, job: Iterable[_Item]) -> AsyncIterator[list[_Item]]:
        """Run an iterator whose items are each quick to make, and yield the items of each stretch."""
        rest = iter(job)
        while True:
            async with self._working:
                await asyncio.sleep(self._rests_until - time.monotonic())
                began, items = time.monotonic(), []
                for item in rest:
                    items.append(item)
                    if time.monotonic() - began > STRETCH_SECONDS:
                        break
                self._rests_until = 2 * time.monotonic() - began
            if not items:
                return
            yield items

    async def finish(self, job: Iterable[_Item]) -> list[_Item]:
        """Run such an iterator to its end, and return all its items."""
        return [item async for items in self.stretches(job) for item in items]
