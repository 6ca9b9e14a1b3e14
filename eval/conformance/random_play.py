"""Seeded random play, and comparisons of what it returns."""

import hashlib
import json

import numpy as np

import envs


def legal(rows):
    """A random legal action for each row, fixed by its dice."""
    return nth_legal(rows.mask, (rows.dice >> np.uint64(40)).astype(np.int64))


def nth_legal(masks, numbers):
    return (masks.cumsum(axis=-1) > (numbers % masks.sum(axis=-1))[..., None]).argmax(axis=-1)


def tables(batch):
    """Copies of every column of the three tables."""
    return [
        {name: np.array(column) for name, column in vars(table).items() if name != "info"}
        for table in (batch.rows, batch.closed, batch.finished)
    ]


def play_randomly(batch, steps):
    """The tables now and after each of `steps` steps."""
    history = [tables(batch)]
    for _ in range(steps):
        batch.step(legal(batch.rows))
        history.append(tables(batch))
    return history


def lives(batch):
    """Play to the end without autoreset. By (game, player, id): each unit's rows, the closing one last."""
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
    return {
        unit: sum(gamma**step * row.reward for step, (row, _) in enumerate(life[1:]))
        for unit, life in lives(batch).items()
    }


def trajectory_hash(spec, **settings):
    """The boards as text, the masks, rewards and results of one short game and the start of the next."""
    batch, digest = envs.batch(spec, seed=7, shaping=0.5, **settings), hashlib.sha256()
    for _ in range(45):
        rows, closed, finished = batch.step(legal(batch.rows))
        columns = (rows.id, rows.mask, rows.reward, closed.reward, finished.scores, batch.seeds)
        digest.update(json.dumps([np.round(1.0 * column, 6).tolist() for column in columns]).encode())
        digest.update(batch.scenario.game.describe(batch.state, 0).partition("\n")[2].encode())
    return digest.hexdigest()[:16]


def assert_same(one, other):
    """Equal values, shapes and dtypes, through any nesting."""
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
