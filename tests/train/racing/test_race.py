import json
import re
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
    assert measured == [(2, 0.5, 1), (3, 0.75, 1.5), (4, 1, 2), (5, 1.25, 2.5)]


def test_a_race_ends_at_the_score_and_reports_every_entrant(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(run, "ProcessPoolExecutor", lambda *_: ThreadPoolExecutor(1))
    monkeypatch.setattr(clock, "FIRST_SECONDS", 0)
    flags = [
        "--env",
        SOLO,
        "--score",
        0,
        "--validation-games",
        2,
        "--seeds",
        0,
        "--json",
        tmp_path / "race.json",
    ]
    assert runs.command("race", *flags) == 0
    results = json.loads((tmp_path / "race.json").read_text())["results"]
    assert [(result["entrant"], result["reached"], len(result["laps"])) for result in results] == [
        (name, True, 1) for name in ("dqn", "ppo", "sb3-dqn", "sb3-ppo")
    ]
    printed = capsys.readouterr().out
    assert " times as long as " in printed and re.search(r"\nppo reaches \d+% of the core's peak", printed)


def test_sb3_gets_many_training_games_and_its_tuned_settings(monkeypatch):
    made, real = [], stable_baselines3.PPO

    def spy(*args, **settings):
        made.append(real(*args, **settings))
        return made[0]

    monkeypatch.setattr(stable_baselines3, "PPO", spy)
    timer, tuned = (
        RaceClock(RaceConfig(env=SOLO, stock_steps=5, validation_games=1)),
        sb3_baseline.TUNED["ppo"],
    )
    with pytest.raises(RaceOver):
        sb3_baseline.run("ppo", 1, timer)
    (model,) = made
    options = model.env.batch.scenario.options
    assert (options.shaping, options.gamma, options.reward_scale) == (tuned["shaping"], model.gamma, 0.005)
    assert (model.n_envs, model.batch_size) == (tuned["games"], tuned["batch_size"])
    assert model.env.batch.seeds.min() >= FIRST_TRAINING_SEED


def test_the_ratio_is_of_the_best_medians_and_a_bound_if_the_rival_was_stopped():
    def results(entrant, *times):
        return [RaceResult(entrant, 0, time < 60, 1, [Measurement(time, time, 1, 0)]) for time in times]

    ours = results("dqn", 9, 8, 10) + results("ppo", 60, 1, 2)
    assert run.ratios(ours + results("sb3-dqn", 60, 60, 5) + results("sb3-ppo", 30, 20, 60))[1:] == [
        "The median of ppo is 2.0 CPU seconds.",
        "The median of sb3-dqn is over 60.0 CPU seconds.",
        "The median of sb3-ppo is 30.0 CPU seconds.",
        "sb3-ppo takes 15.0 times as long as ppo.",
    ]
    assert run.ratios(ours + results("sb3-dqn", 60))[-1] == "sb3-dqn takes over 30.0 times as long as ppo."
    assert "takes" not in run.ratios(results("ppo", 60) + results("sb3-ppo", 5))[-1]
