import csv
import json
import shutil
from unittest import mock

import numpy as np
import pytest

import agents
import envs
from eval.games import play
from tests.train import runs
from tests.train.runs import Crash
from train import suite
from train.learners.optimiser import Optimiser
from train.studies import suite_report, trainers
from train.studies.plan import SCHEDULES
from train.studies.suite import planned

DUEL = "halite:turns=20"


def start(out, env=DUEL):
    return suite.train(suite.SuiteConfig(env=env, out=out, quick=True, runs=2, final_games=3, quiet=True))


@pytest.fixture(scope="module", autouse=True)
def no_pages():
    """Drawing a scenario's page takes longer than all its runs."""
    with mock.patch.object(suite_report.report, "write", autospec=True):
        yield


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    return start(tmp_path_factory.mktemp("suite"))


def test_every_scenario_compares_rewards_that_differ_only_in_when_they_pay():
    plans = planned(suite.SuiteConfig(seed=7, budget=0.5))
    assert [plan.scenario.name for plan in plans] == envs.registry.names()
    for plan in plans:
        assert list(plan.groups) == [
            f"{name}-{schedule}" for name in ("dqn", "ppo") for schedule in SCHEDULES
        ]
        for group, names in plan.groups.items():
            learner, schedule = group.split("-")
            default = trainers.configure(learner, env=plan.env)
            jobs = [
                (job.TRAINER, job.reward, job.shaping, job.bonuses, job.steps, job.seed)
                for job in map(plan.runs.get, names)
            ]
            assert jobs == [
                (learner, schedule, 0, default.bonuses, default.steps // 2, seed) for seed in (7, 8, 9)
            ]


def test_the_three_files_hold_the_games_of_the_runs(finished):
    scenario = envs.scenario(DUEL)

    def score(name):
        return play(scenario, agents.load(str(name), scenario), [1, 2, 3]).scores.mean()

    learnt = np.mean([score(finished / "halite" / "runs" / f"ppo-interval-{seed}") for seed in (0, 1)])
    rows = {row["agent"]: row for row in csv.DictReader((finished / "suite.csv").read_text().splitlines())}
    assert len(rows) == 10
    assert float(rows["ppo-interval"]["score"]) == pytest.approx(learnt)
    for name in ("random", "rule", "ga"):
        assert float(rows["ppo-interval"][f"against_{name}"]) == pytest.approx(learnt - score(name))
    numbers = json.loads((finished / "suite.json").read_text())
    (own,) = numbers["scenarios"]
    assert (numbers["format"], own["seeds"], own["training"]["dqn-delayed"]["gamma"]) == (1, "1-3", 1)
    assert {agent["name"]: str(agent["score"]["value"]) for agent in own["agents"]} == {
        name: row["score"] for name, row in rows.items()
    }
    text = (finished / "suite.md").read_text()
    assert "quick form" in text
    assert f"| `ppo-interval` | {learnt:,.0f} (" in text


def test_a_benchmark_resumes_after_a_crash(finished, tmp_path):
    with runs.stopped(0.5, Crash):
        start(tmp_path)
    assert runs.command("suite", "--resume", tmp_path) == 0
    assert (tmp_path / "suite.csv").read_bytes() == (finished / "suite.csv").read_bytes()


def test_resuming_plays_no_game_twice(finished, tmp_path, monkeypatch):
    copy = shutil.copytree(finished, tmp_path / "copy")
    (copy / "suite.md").unlink()
    monkeypatch.delattr("eval.games.journal.ResultCache.add")  # which every newly played game needs
    suite.train(suite.SuiteConfig(resume=copy, quiet=True))
    assert (copy / "suite.md").read_bytes() == (finished / "suite.md").read_bytes()


def test_a_game_with_no_recipes_and_no_ga_is_benchmarked(toys, tmp_path):
    rows = list(csv.DictReader((start(tmp_path, "grazing") / "suite.csv").read_text().splitlines()))
    assert [row["agent"] for row in rows[6:]] == ["random", "rule"]
    assert rows[0]["against_rule"]
    assert not rows[0]["against_ga"]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--env snak", "snake"),
        ("--env snake:reward=delayed", "chooses its own reward"),
        ("--budget 0", "is not allowed"),
        ("--quick --budget 2", "no effect"),
        ("--resume {finished} --budget 2", "--budget cannot change"),
    ],
)
def test_bad_flags_get_one_line_and_leave_nothing(flags, cause, finished, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert runs.command("suite", *(flag.format(finished=finished) for flag in flags.split())) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert not list(tmp_path.iterdir())


def test_a_run_that_diverges_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(Optimiser, "has_diverged", True)
    with pytest.raises(envs.InputError, match=f"the run dqn-immediate-0 of {DUEL}: training diverged"):
        start(tmp_path)


def test_a_benchmark_of_the_first_release_keeps_its_settings(tmp_path):
    settings = {"env": runs.SOLO, "budget": 1e-4, "runs": 2, "final_games": 2}
    (tmp_path / "config.json").write_text(json.dumps({"format": 1, "trainer": "suite", "config": settings}))
    with runs.stopped(1, Crash):
        suite.train(suite.SuiteConfig(resume=tmp_path, quiet=True))
    saved = json.loads((tmp_path / "halite-solo/runs/dqn-delayed-1/config.json").read_text())["config"]
    assert (saved["steps"], saved["learning_starts"], saved["validation_games"]) == (400, 10_000, 1)
