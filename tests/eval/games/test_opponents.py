import csv
import json
import shlex

import numpy as np
import pytest

import agents
import envs
from eval import compare, games
from tests.envs import toy
from train import ga
from train.evolution.fitness import fitness
from train.evolution.tuning import CHECKPOINT


@pytest.fixture(autouse=True)
def toy_game():
    with toy.registered():
        yield


@pytest.mark.parametrize("spec", ["toy:players=3", "toy:players=3,in_turn=true", "halite:turns=60"])
def test_an_agent_against_itself_gets_each_seats_result_of_one_game(spec):
    scenario = envs.scenario(spec)
    batch, agent = envs.batch(spec, 5, seed=1, autoreset=False), agents.load("rule", scenario)
    if spec.startswith("toy"):
        agent.options = {"view": "compact"}
    agent.start(5)
    scores, ranks = np.zeros((2, 5, scenario.seats), int)
    while batch.live.any():
        finished = batch.step(agent.act(batch.sight, batch.rows))[2]
        scores[finished.game], ranks[finished.game] = finished.scores, finished.ranks
    for size in (2, 64):
        outcomes = games.play(scenario, agent, range(1, 6), opponents=agent, batch_size=size)
        assert np.array_equal(outcomes.scores, scores) and np.array_equal(outcomes.ranks, ranks)
        assert np.array_equal(outcomes.opponent_scores[..., 0], np.roll(scores, -1, axis=1))
        assert np.array_equal(outcomes.won, (ranks == 1) & ((ranks == 1).sum(axis=1, keepdims=True) == 1))
        assert outcomes.shares.sum(axis=1) == pytest.approx(1)


def test_compare_plays_every_seat_and_names_the_opponents(tmp_path, capsys):
    config = compare.CompareConfig("halite:turns=200", ("rule",), ("random",), "1-3", tmp_path, threads=1)
    compare.main(config)
    rows = list(csv.DictReader((tmp_path / "results.csv").read_text().splitlines()))
    assert [(row["seed"], row["seat"], row["won"]) for row in rows] == [
        (a, b, "1") for a in "123" for b in "01"
    ]
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert shlex.split(summary["command"])[-2:] == ["--opponents", summary["opponents"][0]["agent"]]
    assert "against random" in capsys.readouterr().out
    assert "Opponent random" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize(
    ("env", "names"), [("halite-solo", ("rule",)), ("halite", ("rule", "rule")), ("halite", ("x",))]
)
def test_bad_opponents_are_refused_before_a_folder_is_made(tmp_path, env, names):
    with pytest.raises(envs.InputError):
        compare.main(compare.CompareConfig(env, opponents=names, out=tmp_path / "out"))
    with pytest.raises(envs.InputError):
        ga.train(ga.GAConfig(env, opponents=names, out=tmp_path / "out"))
    assert not list(tmp_path.iterdir())


def test_a_fleet_evolves_for_its_share_of_the_scores(tmp_path):
    env, small = "halite:turns=40", {"population": 3, "generations": 2, "games": 1, "validation_games": 2}
    ga.train(ga.GAConfig(env, out=tmp_path, opponents=("random",), final_games=0, quiet=True, **small))
    scenario = envs.scenario(env)
    tuned, seeds = agents.load(str(tmp_path), scenario), np.array([500_000, 500_001])
    share = 100 * games.play(scenario, tuned, seeds, opponents="random").shares.mean()
    assert json.loads((tmp_path / CHECKPOINT).read_text())["best_score"] == pytest.approx(share)
    assert fitness(tuned, [tuned.settings], seeds, "rule") != pytest.approx(share)
