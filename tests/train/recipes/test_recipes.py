"""The task that a run gets from its flags, and from the run that it starts from."""

import json
import shlex
import shutil
import sys
from dataclasses import replace

import pytest

import envs
from agents import loading, store
from envs.core.errors import InputError
from envs.snake import engine
from tests.train import runs
from tests.train.runs import FLEETS, SOLO, files, train
from train.config import DQNConfig, PPOConfig
from train.config.studies import SuiteConfig
from train.learners.learner import training_scenario
from train.recipes import configure
from train.runs import cli
from train.studies import suite, trainers


@pytest.fixture
def parsed(monkeypatch):
    def parsed(*flags, kind=PPOConfig):
        monkeypatch.setattr(sys, "argv", ["train", *map(str, flags)])
        cli.main(kind, None, (configs := []).append)
        return configs[0]

    return parsed


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    settings = {"env": f"{SOLO},reward=interval,interval=5", "gamma": 0.97, "gae_lambda": 0.7, "steps": 128}
    return train("ppo", tmp_path_factory.mktemp("first"), **settings)


def task(config):
    return config.env, config.reward, config.shaping, config.gamma, config.gae_lambda


@pytest.mark.parametrize("env", envs.registry.names())
@pytest.mark.parametrize("kind", [DQNConfig, PPOConfig])
@pytest.mark.parametrize(("reward", "gamma", "n_steps"), [("interval", 0.99, 25), ("delayed", 1, 15)])
def test_a_late_reward_is_unshaped_with_long_returns_everywhere(env, kind, reward, gamma, n_steps):
    config = configure(kind, env=env, reward=reward)
    assert (config.reward, config.shaping) == (reward, 0)
    table = loading.scenario_entry("RECIPES", envs.scenario(env))
    expected = {"gamma": gamma} | ({"n_steps": n_steps} if kind is DQNConfig else {"gae_lambda": 0.98})
    expected |= table.get(reward, {}) | table.get(f"{reward}/{kind.TRAINER}", {})
    assert {name: getattr(config, name) for name in expected} == expected
    assert replace(configure(kind, env=env, preset=reward), preset=None) == config
    assert replace(configure(kind, env=f"{env}:reward={reward}"), env=env) == config


def test_flags_files_and_experiments_get_the_same_schedule(parsed, tmp_path):
    (tmp_path / "file").write_text('reward = "delayed"')
    config = configure(PPOConfig, reward="delayed")
    assert parsed("--reward", "delayed") == parsed("--config", tmp_path / "file") == config
    assert task(trainers.configure("ppo", reward="delayed")) == task(config)


def test_further_flags_outrank_a_schedule(parsed):
    assert task(parsed("--reward", "delayed", "--shaping", 0.9))[1:4] == ("delayed", 0.9, 1)
    assert task(parsed("--preset", "interval", "--reward", "delayed"))[1:4] == ("delayed", 0, 1)
    tuned = parsed("--env", "halite", "--preset", "fine-tune", "--reward", "delayed")
    assert (tuned.shaping, tuned.gamma, tuned.learning_rate) == (0, 1, 3e-4)
    assert replace(parsed("--reward", "immediate"), reward=None) == parsed()


def test_a_bonus_in_env_takes_its_weight_from_the_flag(parsed, monkeypatch):
    monkeypatch.setitem(envs.scenario("snake").game.bonuses, "mine", engine)
    config = parsed("--env", "snake:bonus=mine", "--bonuses", 2)
    options = envs.scenario(config.env).options
    assert (options.bonus, options.bonuses, config.bonuses) == ("mine", 2, 2)


def test_init_inherits_the_runs_task(first, parsed):
    expected = (f"{SOLO},interval=5", "interval", 0, 0.97, 0.7)
    assert task(parsed("--init", first)) == expected
    assert task(configure(PPOConfig, init=str(first / store.LAST))) == expected
    other = parsed("--init", first, kind=DQNConfig)
    assert (other.reward, other.shaping, other.gamma, other.n_steps) == ("interval", 0, 0.97, 25)


def test_flags_outrank_an_inherited_task(first, parsed):
    assert task(parsed("--init", first, "--env", SOLO, "--shaping", 1)) == (SOLO, "interval", 1, 0.97, 0.7)
    for flags in ("--reward", "delayed"), ("--preset", "delayed"):
        assert task(parsed("--init", first, *flags))[1:] == task(parsed(*flags))[1:]
    assert task(parsed("--init", first, "--reward", "immediate"))[1:] == ("immediate", 0.9, 0.99, 0.85)


def test_a_sweeps_agent_passes_on_the_task_of_its_run(first, parsed, tmp_path):
    shutil.copytree(first, tmp_path / "runs" / "trial-0-seed-0")
    shutil.copy(first / store.BEST, tmp_path)
    assert task(parsed("--init", tmp_path)) == task(parsed("--init", first))


def test_opponents_are_inherited_where_they_fit_and_run_no_code(tmp_path):
    run = train("ppo", tmp_path, env=FLEETS, games=2, steps=64, validations=1, opponents=("random",))
    assert configure(PPOConfig, init=str(run)).opponents == ("random",)
    assert configure(PPOConfig, init=str(run), env="halite:players=1").opponents == ()
    saved = json.loads((run / "config.json").read_text())
    saved["config"]["opponents"] = ["somewhere:Bot"]
    (run / "config.json").write_text(json.dumps(saved))
    with pytest.raises(InputError, match="name its --opponents again"):
        configure(PPOConfig, init=str(run))
    assert configure(PPOConfig, init=str(run), opponents=("rule",)).opponents == ("rule",)


@pytest.mark.parametrize("settings", [{}, {"reward": "delayed", "shaping": 0.9}], ids=str)
def test_the_command_of_an_inheriting_run_makes_it_again(first, settings, tmp_path):
    run = train("ppo", tmp_path / "run", init=str(first), steps=128, **settings)
    assert runs.command("ppo", *shlex.split(store.load(run).command)[3:], "--out", tmp_path / "again") == 0
    assert runs.command("ppo", "--config", run / "config.json", "--out", tmp_path / "copy") == 0
    assert files(run) == files(tmp_path / "again") == files(tmp_path / "copy")


def test_a_late_reward_or_an_init_that_configure_did_not_apply_is_refused(first, tmp_path):
    late = PPOConfig(reward="delayed"), replace(configure(PPOConfig), reward="interval")
    for config in (*late, PPOConfig(env=f"{SOLO},reward=delayed"), PPOConfig(init=first)):
        with pytest.raises(InputError, match=r"train\.recipes\.configure\(PPOConfig, (reward|init)="):
            runs.ppo.train(replace(config, out=tmp_path / "run"))
    assert not list(tmp_path.iterdir())


def test_a_path_passes_on_its_runs_task_as_its_name_does(first):
    assert configure(PPOConfig, init=first) == configure(PPOConfig, init=str(first))
    assert configure(PPOConfig, init=first).reward == "interval"


def test_a_runs_config_file_is_not_refused_for_an_interval_that_it_inherited(first, parsed, tmp_path):
    run = train("ppo", tmp_path, env=f"{SOLO},interval=5", init=first, reward="delayed", steps=128)
    assert task(parsed("--config", run / "config.json"))[:3] == (f"{SOLO},interval=5", "delayed", 0)


def test_a_sweep_that_starts_from_a_run_plays_its_scenario(first, tmp_path):
    held = f"init={first}", "games=2", "rollout=64", "validations=1", "validation_games=1", "steps=64"
    short = "--trials", 1, "--runs", 1, "--validation-games", 1, "--search", "clip=0.1,0.2"
    assert runs.command("sweep", "--set", *held, *short, "--out", tmp_path) == 0
    saved = json.loads((tmp_path / "runs" / "trial-0-seed-0" / "config.json").read_text())["config"]
    assert (saved["env"], saved["reward"]) == (f"{SOLO},interval=5", "interval")


@pytest.mark.parametrize("trainer", ["ga", "svm"])
def test_a_trainer_that_uses_no_rewards_refuses_their_settings(trainer, tmp_path, capsys):
    assert runs.command(trainer, "--env", f"{SOLO},reward=delayed", "--out", tmp_path / "run") == 2
    assert "reward= in --env has no effect" in capsys.readouterr().err


@pytest.mark.parametrize("trainer", runs.TRAINERS)
def test_a_preset_that_configure_did_not_apply_is_refused(trainer, tmp_path):
    module, kind = runs.TRAINERS[trainer]
    for config in kind(preset="paper"), replace(runs.config(trainer, preset="interval"), preset="delayed"):
        with pytest.raises(InputError, match=rf"train\.recipes\.configure\({kind.__name__}, preset="):
            module.train(replace(config, out=tmp_path / "run"))
    assert not list(tmp_path.iterdir())


def test_an_applied_preset_may_be_overridden_and_its_config_copied(parsed, tmp_path):
    flags = ["--env", SOLO, "--preset", "immediate", "--shaping", 0.9, "--steps", 64, "--games", 4]
    config = replace(parsed(*flags), validations=1, validation_games=1, final_games=0, out=tmp_path)
    saved = json.loads((runs.ppo.train(config) / "config.json").read_text())["config"]
    assert (saved["preset"], saved["shaping"]) == ("immediate", 0.9)


def test_an_unfinished_suite_of_the_first_release_goes_on_with_that_releases_recipes(tmp_path):
    (tmp_path / "config.json").write_text('{"format": 1, "trainer": "suite", "config": {}}')
    (plan,) = suite.planned(SuiteConfig(resume=tmp_path, env="halite"))
    config = plan.runs["ppo-immediate-0"]
    assert (config.steps, config.optimiser, config.bonuses, config.rollout) == (1_200_000, "adam", 0, 32_768)


@pytest.mark.parametrize(
    ("flags", "rule"), [({}, "split_cost"), ({"bonus": "game"}, None), ({"bonuses": 0}, None)], ids=str
)
def test_a_recipe_may_choose_the_rule_of_the_bonuses(flags, rule):
    assert training_scenario(configure(PPOConfig, env="snake", **flags)).options.bonus == rule
