import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

from envs.core.grid.paths import BLOCKED, UNSEEN, flood, neighbours


@pytest.mark.parametrize("wraps", [False, True])
@pytest.mark.parametrize("limit", [3, 999])
def test_flood_agrees_with_scipy(wraps, limit):
    table, free = neighbours(9, 7, wraps=wraps), np.random.default_rng(0).random(63) > 0.25
    assert table[0].tolist() == ([54, 9, 1, 8] if wraps else [0, 9, 1, 0])
    cells, ways = np.nonzero(free[table] & free[:, None])
    sources = np.flatnonzero(free)[[3, 20]]
    graph = coo_array((np.ones(len(cells)), (cells, table[cells, ways])), (63, 63))
    expected = dijkstra(graph, indices=sources, limit=limit, min_only=True)

    distances, queue = np.where(free, UNSEEN, BLOCKED).astype(np.int16), np.zeros(63, np.int32)
    distances[sources], queue[:2] = 0, sources
    assert flood(table, distances, queue, 2, limit) == np.isfinite(expected).sum()
    assert np.array_equal(np.where(distances >= UNSEEN, np.inf, distances), expected)
