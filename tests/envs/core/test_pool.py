import gc
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from envs.core.batch import shards
from envs.core.process.pool import run_all


def test_the_calls_run_at_once_and_their_results_keep_their_order():
    barrier = threading.Barrier(3, timeout=60)

    def meet(number):
        barrier.wait()
        return number, threading.get_ident()

    numbers, threads = zip(*run_all(meet, [(0,), (1,), (2,)]), strict=True)
    assert numbers == (0, 1, 2) and len(set(threads)) == 3 and threads[0] == threading.get_ident()


@pytest.mark.parametrize("failing", [0, 1, 2])
def test_an_error_is_raised_only_when_all_calls_have_ended(failing):
    ended = []

    def work(number):
        if number == failing:
            raise KeyboardInterrupt
        time.sleep(0.02)
        ended.append(number)

    with pytest.raises(KeyboardInterrupt):
        run_all(work, [(0,), (1,), (2,)])
    assert {*ended} == {0, 1, 2} - {failing}
    assert run_all(abs, [(-1,), (-2,), (-3,)]) == [1, 2, 3]


def test_several_threads_can_use_the_pool_at_once():
    def use(first):
        return all(run_all(abs, [(-n,), (-n - 1,)]) == [n, n + 1] for n in range(first, first + 500))

    with ThreadPoolExecutor(4) as users:
        assert all(users.map(use, range(0, 4000, 1000)))


def test_an_idle_thread_keeps_no_argument_or_result():
    barrier, array = threading.Barrier(2, timeout=60), np.zeros(1)
    watched = weakref.ref(array)
    run_all(lambda given: (barrier.wait(), given), [(None,), (array,)])
    del array
    gc.collect()
    assert watched() is None


def test_a_splitter_stops_using_threads_while_they_lose_time(monkeypatch):
    now = [0]
    monkeypatch.setattr(shards, "perf_counter_ns", lambda: now[0])
    monkeypatch.setattr(shards, "run_all", lambda work, calls: [work(*call) for call in calls])

    def threads_used(other_threads_slowness):
        def work(first, end, row):
            now[0] += (end - first) * shards.MIN_SHARD_NS * (other_threads_slowness if first else 1)

        splitter = shards.Splitter(10, 2)
        used = [1 if next(splitter.is_small, False) else len(splitter.split(work)[1]) for _ in range(50)]
        return used[-1]

    assert (threads_used(0), threads_used(3)) == (2, 1)
