import numpy as np
import pytest

import agents
import envs
from agents import store
from eval.games import play
from train import dqn, ppo, recipes
from train.config import DQNConfig, PPOConfig

SMALL = {"games": 4, "steps": 600, "batch_size": 64, "hidden": (16,), "validations": 1, "validation_games": 2}


@pytest.mark.parametrize(
    ("trainer", "kind", "settings"),
    [(ppo, PPOConfig, {"rollout": 256}), (dqn, DQNConfig, {"buffer_size": 5000, "learning_starts": 200})],
    ids=["ppo", "dqn"],
)
def test_a_short_run_gives_an_agent_that_plays_every_seat(spec, trainer, kind, settings, tmp_path):
    config = recipes.configure(kind, env=spec, out=tmp_path, final_games=0, quiet=True, **SMALL, **settings)
    trainer.train(config)
    assert all(np.isfinite(weights).all() for weights in store.load(tmp_path).arrays.values())
    scenario = envs.scenario(spec)
    agent = agents.load(str(tmp_path), scenario)
    opponents = agent if scenario.seats > 1 else None
    together, alone = (play(scenario, agent, [1, 2], opponents=opponents, batch_size=size) for size in (2, 1))
    assert together.scores.shape == (2, scenario.seats)
    assert np.array_equal(together.scores, alone.scores)
