"""The files in docs/examples, used as their first lines and the manual say."""

import csv
import importlib
import json
import os
import runpy
import subprocess
import sys

import gymnasium
import numpy as np
import pytest

import agents
import envs
from agents import store
from eval.games import play
from tests import ROOT
from tests.docs import manual

EXAMPLES = ROOT / "docs" / "examples"
SEEDS = range(500_000, 500_020)


@pytest.fixture
def python(tmp_path):
    def run(plugins, command, status=0, cwd=tmp_path):
        path = os.pathsep.join(map(str, (ROOT, EXAMPLES)))
        environment = os.environ | {"CONTESTGYM_PLUGINS": plugins, "PYTHONPATH": path}
        done = subprocess.run(
            [sys.executable, *command.split()], cwd=cwd, env=environment, capture_output=True, text=True
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    return run


@pytest.fixture
def score(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    scenario = envs.scenario("halite-solo")
    return lambda name: play(scenario, agents.load(name, scenario), SEEDS).scores.mean()


def mean_scores(folder):
    rows = list(csv.DictReader((folder / "results.csv").read_text().splitlines()))
    return {
        name: np.mean([int(row["score"]) for row in rows if row["agent"] == name])
        for name in {row["agent"] for row in rows}
    }


def test_a_custom_agent_beats_random(score):
    assert score("custom_agent:Homebody") > 5 * score("random")


def test_a_run_with_a_custom_view_reward_and_network_needs_its_plugins(python, tmp_path):
    plugins = "custom_view, custom_reward,custom_network"
    flags = "--env halite-solo:bonus=idling,bonuses=5 --view cross --network gated"
    flags += " --hidden 32 --steps 20000 --validations 1 --validation-games 2"
    python(plugins, f"-m train.dqn {flags} --final-games 0 --out run")
    python(plugins, "-m eval.compare --agents run random --seeds 500000-500019 --out report --jobs 2")
    assert mean_scores(tmp_path / "report").keys() == {"run", "random"}
    assert store.load(tmp_path / "run").arrays["planes.1.weight"].shape == (128, 18)
    assert "unknown halite-solo view 'cross'" in python("", "-m eval.compare --agents run", 2)


def test_a_custom_reward_is_paid(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    importlib.import_module("custom_reward")
    batch = envs.batch("halite-solo:bonus=idling,bonuses=5", seed=1)
    assert [batch.step([action])[0].reward.item() for action in (4, 0)] == [-5, 0]
    with pytest.raises(envs.InputError, match="needs a weight"):
        envs.scenario("halite-solo:bonus=idling")
    with pytest.raises(envs.InputError, match="there is a view 'compact' already"):
        envs.register_view("halite-solo", "compact", envs.scenario("halite-solo:view=planes").view)


def test_the_tutorials_copy_of_ppo_trains_other_weights(python, tmp_path):
    old, new = [span for span in manual.code_spans("docs/tutorials/bring-a-learner.md") if "_loss" in span]
    (tmp_path / "my_ppo.py").write_text((ROOT / "train" / "ppo.py").read_text("utf-8").replace(old, new))
    flags = "--steps 20000 --validations 1 --validation-games 2 --final-games 0"
    python("", f"my_ppo.py {flags} --out copy")
    python("", f"-m train.ppo {flags} --out original")
    copy, original = (store.load(tmp_path / run).arrays for run in ("copy", "original"))
    assert any(not np.array_equal(copy[name], original[name]) for name in original)
    python("", "my_ppo.py --resume copy")


def test_a_missing_plugin_is_named(python):
    assert python("custom_veiw", "-m eval.compare", 2).startswith(
        "error: CONTESTGYM_PLUGINS names 'custom_veiw'"
    )


def test_a_game_outside_the_package_trains_and_is_reported(python, tmp_path):
    for trainer in "ppo", "dqn":
        flags = "--validations 1 --validation-games 8 --final-games 0"
        python("coin_race", f"-m train.{trainer} --env coin-race {flags} --out {trainer}")
    python(
        "coin_race",
        "-m eval.compare --env coin-race --agents ppo dqn random --seeds 500000-500019 --out report",
    )
    scores = mean_scores(tmp_path / "report")
    assert min(scores["ppo"], scores["dqn"]) > 5 * scores["random"]
    assert json.loads((tmp_path / "report" / "summary.json").read_text())["format"] == 1


def test_a_game_outside_the_package_conforms_and_shows_in_the_viewer(python):
    assert " passed" in python("coin_race", "-m eval.conform --env coin-race")
    assert " passed" in python(
        "coin_race", "-m pytest -q -p no:cacheprovider tests/eval/viewer -k coin-race", cwd=ROOT
    )


def test_a_loop_in_one_file_learns(one_torch_thread):
    first, second = runpy.run_path(EXAMPLES / "cleanrl_loop.py")["train"](40)
    assert second > 1.5 * first


def test_a_whole_board_policy_learns(one_torch_thread):
    scores = runpy.run_path(EXAMPLES / "whole_board.py")["train"](30)
    assert np.mean(scores[-3:]) > 1.3 * np.mean(scores[:2])


def test_an_sb3_model_scores_in_our_harness_what_it_does_in_gymnasium(
    score, tmp_path, monkeypatch, one_torch_thread
):
    monkeypatch.chdir(tmp_path)
    example = runpy.run_path(EXAMPLES / "sb3_in_harness.py")
    example["train"](100_000)
    model = example["DQN"].load(example["FILE"])
    games = gymnasium.make_vec("contestgym/HaliteSolo-v0", len(SEEDS))
    observations = games.reset(seed=SEEDS[0])[0]
    for _ in range(299):
        observations, _, _, _, info = games.step(model.predict(observations, deterministic=True)[0])
    assert score("sb3:sb3_dqn.zip") == info["score"].mean() > 0


def test_a_deeper_search_delivers_more():
    search = runpy.run_path(EXAMPLES / "tree_search.py")["score"]
    assert search(500_000, 6, 5) > search(500_000, 6, 1)


def test_a_minari_data_set_reads_back(score, tmp_path, monkeypatch):
    import minari

    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    games = minari.load_dataset(runpy.run_path(EXAMPLES / "minari_export.py")["export"]("ga", SEEDS))
    assert np.mean([game.rewards.sum() for game in games]) == score("ga")
    env, first = games.recover_environment(), games[0]
    assert np.array_equal(env.reset(seed=SEEDS[0])[0], first.observations[0])
    assert np.array_equal([env.step(action)[0] for action in first.actions], first.observations[1:])


def test_maskable_ppo_improves_a_fleet(one_torch_thread):
    example = runpy.run_path(EXAMPLES / "maskable_ppo.py")
    before, after = (example["mean_score"](example["train"](steps), SEEDS) for steps in (0, 50_000))
    assert after > 1.5 * before


def test_a_plain_pettingzoo_loop_improves_its_players(one_torch_thread):
    scores = runpy.run_path(EXAMPLES / "pettingzoo_loop.py")["train"](80)
    assert np.mean(scores[40:]) > 1.3 * np.mean(scores[:20])
