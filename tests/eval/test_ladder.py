import csv
import json
import runpy
import shlex
import sys

import numpy as np
import pytest

import agents
import envs
from eval import games
from eval.comparison import ladder
from eval.ladder import LadderConfig
from tests.envs import toy

pytestmark = pytest.mark.filterwarnings("ignore:.*found in sys.modules")


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(flags):
        monkeypatch.setattr(sys, "argv", ["ladder", "--out", "out", *shlex.split(flags)])
        runpy.run_module("eval.ladder", run_name="__main__", alter_sys=True)

    return run


def test_the_default_is_the_articles_experiment(run, tmp_path, capsys):
    config = envs.scenario(LadderConfig.env).config
    assert (config.snakes, config.width, config.height, config.walls, config.balance) == (
        20,
        80,
        60,
        300,
        1000,
    )
    run("--env snake:snakes=20,turns=60 --seeds 1-3")
    assert "random < none < constant < linear < halving" in capsys.readouterr().out
    summary = json.loads((tmp_path / "out" / ladder.SUMMARY).read_text())
    rows = list(csv.DictReader((tmp_path / "out" / ladder.GAMES).read_text().splitlines()))
    assert summary["format"] == 1 and len(rows) == 4 * 3 * 2
    assert [origin["settings"].get("credit") for origin in summary["agents"].values()] == [
        None,
        *list(summary["agents"])[1:],
    ]
    for step in summary["steps"]:
        gaps = [
            int(row["upper_units"]) - int(row["lower_units"]) for row in rows if row["upper"] == step["upper"]
        ]
        assert step["units"]["difference"]["value"] == pytest.approx(np.mean(gaps))


def test_steps_are_confirmed_reversed_or_not_shown():
    names = ["random", "rule", "again=rule", "last=random"]
    found = ladder.run_ladder(envs.scenario("snake:turns=80"), names, range(1, 7))
    for measure in ladder.MEASURES:
        assert [step.result(measure).verdict for step in found.steps] == [
            "confirmed",
            "not shown",
            "reversed",
        ]
        assert not found.holds(measure)
    assert found.steps[0].result("score").games == (12, 0, 0)
    assert ladder.Ladder(found.scenario, found.seeds, {}, found.steps[:1]).holds("units")


def test_results_are_those_of_the_games_in_any_batch():
    scenario = envs.scenario("snake:turns=60")
    one, other = (
        ladder.run_ladder(scenario, ["random", "rule"], [4, 2, 9], batch_size=size).steps[0]
        for size in (1, 4)
    )
    assert all(np.array_equal(one.results[measure], other.results[measure]) for measure in ladder.MEASURES)
    outcomes = games.play(scenario, agents.load("rule", scenario), [4, 2, 9], opponents="random")
    assert np.array_equal(one.results["score"], np.dstack([outcomes.opponent_scores, outcomes.scores]))

    batch, bot = (
        envs.batch(scenario.spec, seed=2, opponents="random", seat=1, autoreset=False),
        agents.load("rule", scenario),
    )
    bot.start(1)
    while len(batch.rows):
        batch.step(bot.act(batch.sight, batch.rows))
    assert one.results["units"][1, 1].tolist() == batch.state.players["alive"][0].tolist()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--agents rule", "at least two agents"),
        ("--agents a=rule a=random online", "a ladder takes no groups"),
        ("--agents random rul", "did you mean 'rule'"),
        ("--env toy:players=3", "two players"),
        ("--seeds 5-1", "runs backwards"),
        ("--batch-size 0", "batch_size=0"),
        ("--threads 0", "threads=0"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_no_folder(run, flags, cause, tmp_path, capsys):
    with toy.registered(), pytest.raises(SystemExit, match="2"):
        run(flags)
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line and not (tmp_path / "out").exists()
