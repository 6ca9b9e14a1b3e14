"""Checkpoints whose rows lack the column `new_game` gain it."""

import pytest

from tests.stored import fingerprints
from tests.stored.test_format_1 import UNFINISHED, sample  # noqa: F401


@pytest.mark.parametrize("name", UNFINISHED)
def test_restored_games_are_new_only_before_their_first_decision(name, sample):  # noqa: F811
    match = fingerprints.restored(sample(name)).collector.match
    for step in range(12):
        rows, steps = match.rows, match.episodes["steps"]
        first_step = rows.player if match.scenario.game.in_rounds and not match.scenario.config.rounds else 0
        assert rows.new_game.tolist() == (steps[rows.game] == first_step).tolist()
        match.step(fingerprints.fixed_actions(rows, step))
