from dataclasses import replace

import pytest

import agents
import envs
from envs.core.errors import InputError
from tests.train.runs import FLEETS, resume, stopped, train
from train.evolution.fitness import fitness

IDLE = "exec:games=2:yes '' | head -n 99; cat >/dev/null"


def test_a_run_trains_against_a_command_which_its_config_alone_cannot_start(tmp_path):
    bot = f"exec:touch {tmp_path}/started; echo tired >&2; yes '' | head -n 15; echo '?'; cat >/dev/null"
    run = tmp_path / "run"
    with stopped(0.5):
        train("ppo", run, env=FLEETS, opponents=(bot,), games=2, steps=256, validations=1, validation_games=1)
    assert "turn 15)\ntired\n" in (run / "faults.log").read_text()
    (tmp_path / "started").unlink()
    with pytest.raises(InputError, match="name it again with --opponents"):
        resume("ppo", run)
    assert not (tmp_path / "started").exists()
    resume("ppo", run, opponents=(bot,))
    assert (tmp_path / "started").exists() and not (run / "checkpoint.safetensors").exists()


def test_each_variant_plays_its_own_games_in_the_small_batches_of_a_command():
    scenario = envs.scenario(FLEETS)
    bot = agents.load("rule", scenario)
    variants = [bot.settings, replace(bot.settings, spawn_until=0, spawn_turns=1)]
    together = fitness(bot, variants, [1, 2], IDLE).tolist()
    assert together == [fitness(bot, [variant], [1, 2], IDLE)[0] for variant in variants]
    assert together[0] != together[1]
