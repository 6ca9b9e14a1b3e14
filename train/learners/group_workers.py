"""Lets the processes of a data-parallel run share the games of its final evaluation."""

import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

import cloudpickle

from eval.workers import IN_PROCESS, Workers
from train.learners.group import Group

T = TypeVar("T")


class _GroupWorkers(Workers):
    """Its `backend` is the group, whose process 0 hands out the calls and makes its own share of them."""

    def as_completed(
        self, function: Callable[..., T], calls: Sequence[Sequence[Any]]
    ) -> Iterator[tuple[int, T]]:
        work = None
        with suppress(Exception):  # a user's agent may raise anything when it is pickled
            work = cloudpickle.dumps((function, calls))
        if work is None:
            yield from IN_PROCESS.as_completed(function, calls)
            return
        self.backend.broadcast(work)
        for results in _call_share(self.backend, function, calls):
            yield from results


@contextmanager
def group_workers(group: Group) -> Iterator[Workers]:
    """Yield the group as workers to process 0. The others make its calls until it leaves the block."""
    if group.index:
        while work := group.broadcast(None):
            _call_share(group, *pickle.loads(work))
    yield IN_PROCESS if group.index or group.size == 1 else _GroupWorkers(group.size, group)
    if not group.index:
        group.broadcast(None)


def _call_share(
    group: Group, function: Callable[..., T], calls: Sequence[Sequence[Any]]
) -> list[list[tuple[int, T]]]:
    own = range(group.index, len(calls), group.size)
    return group.collected([(index, function(*calls[index])) for index in own])
