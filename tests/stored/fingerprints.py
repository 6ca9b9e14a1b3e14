"""What a stored file must lead to. `expected.json` holds the values of the version that wrote the files."""

import zlib
from unittest import mock

import numpy as np
import pytest

import envs
from envs.core.match import Match
from eval.viewer.playback import record
from tests.train import runs
from train.learners.loop import TrainingLoop


def restored(folder):
    """Resume a run, and return its training loop as it is before the first iteration."""
    with (
        mock.patch.object(TrainingLoop, "start_iteration", autospec=True, side_effect=runs.Crash) as start,
        pytest.raises(runs.Crash),
    ):
        runs.resume(folder.name.partition("-")[0], folder)
    return start.call_args.args[0]


def match_of(env):
    return Match(envs.scenario(env), 2)


def fixed_actions(rows, step):
    count = rows.mask.shape[1]
    return np.where(rows.mask, (np.arange(count) + step // 3 + rows.slot[:, None]) % count, -1).argmax(axis=1)


def of_games(match):
    """Play on with fixed actions, into the next games, and sum up all that a learner would be shown."""
    total, scores = 0, []
    for step in range(60):
        rows = match.rows
        for column in rows.observation, rows.mask, rows.slot.astype(np.int64), rows.dice.astype(np.int64):
            total = zlib.crc32(column.tobytes(), total)
        total = zlib.crc32(np.rint(rows.reward * 97).astype(np.int64).tobytes(), total)
        scores += match.step(fixed_actions(rows, step))[2].scores.ravel().tolist()
    return {"rows": total, "scores": scores}


def of_agent(scenario, path):
    replay = record(scenario, [str(path)], 500_000)
    return {"actions": zlib.crc32(replay.actions), "scores": replay.scores}
