"""A few seconds of PPO, with each game's own recipe, must already play better than chance."""

import pytest

import agents
import envs
from envs.core import seeds
from eval.games import play
from train import ppo
from train.config import PPOConfig
from train.recipes import configure

SHORT = {
    "halite-solo:turns=60": {
        "steps": 100_000,
        "games": 128,
        "rollout": 2048,
        "view": "grid",
        "batch_size": 512,
    },
    "halite:size=16,turns=150": {"steps": 250_000, "rollout": 4096, "batch_size": 512},
    "ants:turns=60": {"steps": 30_000, "rollout": 2048, "batch_size": 512},
    "vindinium": {"steps": 20_000, "games": 128, "rollout": 2048, "batch_size": 512},
    "snake:turns=200": {"steps": 50_000, "games": 16, "rollout": 4096, "batch_size": 512},
    "agario": {"steps": 100_000, "games": 64, "rollout": 4096, "batch_size": 1024},
}


@pytest.mark.parametrize("env", SHORT)
def test_a_short_run_beats_chance_and_doing_nothing(env, tmp_path):
    quick = {"validations": 1, "validation_games": 2, "final_games": 0, "quiet": True}
    run, scenario = (
        ppo.train(configure(PPOConfig, env=env, out=tmp_path, **quick, **SHORT[env])),
        envs.scenario(env),
    )
    opponents = "idle" if scenario.name == "ants" else None  # no hill of `rule` falls in so short a game
    learnt, *baselines = (
        play(
            scenario, agents.load(name, scenario), seeds.validation_seeds(8), opponents=opponents
        ).scores.mean()
        for name in (run, "random", "idle")
    )
    assert learnt > 1.5 * max(baselines)
