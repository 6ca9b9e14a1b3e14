"""Play a batch with seeded random actions, and compare what comes back."""

import hashlib
import json

import numpy as np

import envs
from envs.core.batch import shards


def legal(rows):
    """Return a random legal action for each row, which depends only on the row's dice."""
    return nth_legal(rows.mask, (rows.dice >> np.uint64(40)).astype(np.int64))


def nth_legal(masks, numbers):
    """Return for each mask its legal action with this index, counted cyclically."""
    return (masks.cumsum(axis=-1) > (numbers % masks.sum(axis=-1))[..., None]).argmax(axis=-1)


def tables(batch):
    """Return copies of the columns of a batch's rows, closed rows and finished games."""
    return [
        {name: np.array(column) for name, column in vars(table).items() if name != "info"}
        for table in (batch.rows, batch.closed, batch.finished)
    ]


def play_randomly(batch, steps):
    """Return the batch's `tables` now and after each of `steps` steps."""
    history = [tables(batch)]
    for _ in range(steps):
        batch.step(legal(batch.rows))
        history.append(tables(batch))
    return history


def lives(batch):
    """Play a batch without autoreset to its end. Return each unit's rows by (game, player, id)."""
    units = {}
    while True:
        for table in (batch.closed, batch.rows):
            kept = table[np.arange(len(table))]
            for index, key in enumerate(zip(kept.game, kept.player, kept.id, strict=True)):
                units.setdefault(tuple(map(int, key)), []).append((kept.info[index], kept.observation[index]))
        if not batch.live.any():
            return units
        batch.step(legal(batch.rows))


def returns(batch, gamma=1.0):
    """Play a batch to its end, and return each unit's discounted sum of rewards."""
    return {
        unit: sum(gamma**step * row.reward for step, (row, _) in enumerate(life[1:]))
        for unit, life in lives(batch).items()
    }


def trajectory_hash(spec, **settings):
    """Hash the boards, masks, rewards and results of one short game and of the start of the next."""
    batch, digest = envs.batch(spec, seed=7, shaping=0.5, **settings), hashlib.sha256()
    for _ in range(45):
        rows, closed, finished = batch.step(legal(batch.rows))
        columns = (rows.id, rows.mask, rows.reward, closed.reward, finished.scores, batch.seeds)
        digest.update(json.dumps([np.round(1.0 * column, 6).tolist() for column in columns]).encode())
        digest.update(batch.scenario.game.describe(batch.state, 0).partition("\n")[2].encode())
    return digest.hexdigest()[:16]


def assert_same(one, other):
    """Assert equal values, shapes and dtypes, through nested dicts, lists and tuples."""
    if isinstance(one, dict):
        assert one.keys() == other.keys()
        for key in one:
            assert_same(one[key], other[key])
    elif isinstance(one, list | tuple) or getattr(one, "dtype", None) == np.dtype(object):
        for left, right in zip(one, other, strict=True):
            assert_same(left, right)
    elif isinstance(one, np.ndarray):
        assert one.dtype == other.dtype and np.array_equal(one, other), (one, other)
    else:
        assert one == other


def split_every_step(monkeypatch):
    """Make batches use all their threads, however small they are and however busy the cores."""
    for name, value in {"MIN_SHARD_NS": 1, "MIN_SHARD_BYTES": 1, "MAX_LOSSES": 10**9}.items():
        monkeypatch.setattr(shards, name, value)
