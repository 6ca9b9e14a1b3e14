import json
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
import stable_baselines3

import agents
import envs
from envs.core.seeds import FIRST_TRAINING_SEED
from tests.train import runs
from tests.train.runs import SOLO
from train.race import RaceConfig
from train.racing import clock, run, sb3_baseline
from train.racing.clock import Measurement, RaceClock, RaceOver
from train.racing.run import RaceResult


def test_the_clock_stands_still_during_validations(monkeypatch):
    now = SimpleNamespace(seconds=50.0)
    monkeypatch.setattr(
        clock, "time", SimpleNamespace(process_time=lambda: now.seconds, monotonic=lambda: 2 * now.seconds)
    )
    scenario, timer = envs.scenario(SOLO), RaceClock(RaceConfig(seconds=1.25, validation_games=2))

    def slow_agent():
        now.seconds += 100
        return agents.load("rule", scenario)

    with pytest.raises(RaceOver):
        for steps in range(1, 10):
            now.seconds += 0.25
            timer.tick(steps, scenario, slow_agent)
    measured = [(one.steps, one.cpu_seconds, one.wall_seconds) for one in timer.measurements]
    assert measured == [(2, 0.5, 1), (4, 1, 2), (5, 1.25, 2.5)]


def test_a_race_ends_at_the_score_and_reports_every_entrant(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(run, "ProcessPoolExecutor", lambda *_: ThreadPoolExecutor(1))
    monkeypatch.setattr(clock, "GAP_SECONDS", 0)
    flags = ["--env", SOLO, "--score", 0, "--validation-games", 2, "--json", tmp_path / "race.json"]
    assert runs.command("race", *flags) == 0
    results = json.loads((tmp_path / "race.json").read_text())["results"]
    assert [(result["entrant"], result["reached"], len(result["laps"])) for result in results] == [
        (name, True, 1) for name in ("dqn", "ppo", "sb3-dqn", "sb3-ppo")
    ]
    assert "sb3-ppo takes" in capsys.readouterr().out


def test_sb3_gets_our_rewards_and_training_games_and_keeps_its_defaults(monkeypatch):
    made, real = [], stable_baselines3.DQN

    def spy(*args, **settings):
        made.append((real(*args, **settings), settings))
        return made[0][0]

    monkeypatch.setattr(stable_baselines3, "DQN", spy)
    timer = RaceClock(RaceConfig(env=SOLO, stock_steps=5, validation_games=1))
    with pytest.raises(RaceOver):
        sb3_baseline.run("dqn", 1, timer)
    ((model, settings),) = made
    (env,) = model.env.envs
    ours = runs.config("dqn")
    options = env.batch.scenario.options
    assert (options.shaping, options.gamma, options.reward_scale) == (ours.shaping, model.gamma, 0.005)
    assert settings == {"seed": 1, "device": "cpu"}
    assert model.env.reset_infos[0]["game_seed"] >= FIRST_TRAINING_SEED
    assert timer.measurements[-1].steps == 5


def test_a_ratio_is_a_bound_if_sb3_was_stopped_and_absent_if_ours_was():
    def result(entrant, reached, seconds):
        return RaceResult(entrant, 0, reached, 1, [Measurement(seconds, 2 * seconds, 1, 0)])

    ours = [result("dqn", True, 10), result("ppo", False, 10)]
    (line,) = run.ratios([*ours, result("sb3-dqn", False, 1200), result("sb3-ppo", True, 5)])
    assert "sb3-dqn takes over 120.0 times" in line
