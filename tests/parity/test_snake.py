import copy
from pathlib import Path

import pytest

from tests.parity import snake
from tests.parity.halite import read

SAMPLE = Path(__file__).parent / "sample" / "snake"


def test_game_matches_on_every_tick(snake_game):
    snake.replay(snake_game.name, read(snake_game))


def test_learner_matches_on_every_move(snake_learner):
    snake.relearn(snake_learner.name, read(snake_learner))


def test_a_changed_game_is_noticed():
    lines = read(SAMPLE / "016-tiny.jsonl.gz")
    changed = copy.deepcopy(lines)
    changed[7]["state"]["players"][0]["snakes"][0]["energy"] += 1
    with pytest.raises(AssertionError, match="tick 7, field 'players'"):
        snake.replay("game", changed)


def test_a_changed_run_of_the_learner_is_noticed():
    lines = read(SAMPLE / "learner" / "000-world-linear.jsonl.gz")
    lines[-2]["target"] += 1e-4
    with pytest.raises(AssertionError, match="last weights"):
        snake.relearn("run", lines)
