import html
import json
import shutil

import numpy as np
import pytest

import agents
import envs
from agents.halite.paper import STUDY
from envs.core import seeds
from eval.games import play
from tests.train import runs
from tests.train.runs import SOLO, Crash
from train import paper
from train.imitation import svm_fitting
from train.studies.paper import planned
from train.studies.plan import SCHEDULES

NETWORK = {
    "steps": 512,
    "games": 16,
    "hidden": (8,),
    "validations": 2,
    "validation_games": 4,
    "batch_size": 64,
}
TINY = {
    "ga": {"generations": 2, "population": 4, "validation_games": 4},
    "svm": {"games": 4, "rows": 30, "validation_games": 2},
    "dqn": NETWORK | {"learning_starts": 0, "buffer_size": 1000},
    "ppo": NETWORK | {"rollout": 64},
    "planner": {"width": 2},
}


def start(out, **settings):
    return paper.train(
        paper.PaperConfig(env=SOLO, out=out, quick=True, runs=2, final_games=20, quiet=True, **settings)
    )


@pytest.fixture(scope="module", autouse=True)
def tiny():
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(STUDY, "quick", TINY)
        yield


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    return start(tmp_path_factory.mktemp("paper"))


def test_every_schedule_is_learnt_unshaped_from_three_seeds():
    _, plan = planned(paper.PaperConfig(seed=7))
    assert list(plan.groups) == [f"{name}-{schedule}" for name in ("dqn", "ppo") for schedule in SCHEDULES]
    for group, names in plan.groups.items():
        found = [(run.TRAINER, run.reward, run.shaping, run.seed) for run in map(plan.runs.get, names)]
        assert found == [(*group.split("-"), 0, seed) for seed in (7, 8, 9)]
    configs = [plan.runs[name] for names in plan.groups.values() for name in names]
    assert len({config.validation_games for config in configs}) == 1
    assert len({(type(config), config.steps) for config in configs}) == 2


def test_one_report_holds_the_tables_and_figures(finished):
    (page,) = finished.rglob("report.html")
    text = html.unescape(page.read_text())
    for part in (
        "Beside the paper",
        "Reward schedules",
        "Learning curves",
        "Moving average",
        "Score against",
    ):
        assert f"<h2>{part}" in text
    assert all(word in text for word in ("7,356", "6,024", "5,968", "6,500", "ppo-delayed", "quick form"))
    assert "python -m train.paper --env" in text
    assert all(
        (finished / name).read_bytes().startswith(b"\x89PNG") for name in ("figure3.png", "rewards.png")
    )


def test_the_reported_numbers_are_those_of_the_runs(finished):
    scenario, run = envs.scenario(SOLO), finished / "runs" / "ppo-interval-1"
    means = {
        (agent["name"], at): member["mean"]
        for name in ("summary.json", "rewards.json")
        for agent in json.loads((finished / name).read_text())["agents"]
        for at, member in enumerate(agent["runs"])
    }
    for key, name in {
        ("ga", 0): finished / "runs" / "ga",
        ("ppo-interval", 1): run,
        ("rule", 0): "rule",
    }.items():
        assert means[key] == play(scenario, agents.load(str(name), scenario), range(1, 21)).scores.mean()
    curve = json.loads((finished / "rewards.json").read_text())["curves"]["ppo"]["interval"]
    last = agents.load(str(run / "last.safetensors"), scenario)
    assert np.shape(curve["scores"]) == (2, 2)
    assert curve["scores"][1][-1] == play(scenario, last, seeds.validation_seeds(4)).scores.mean()


def test_an_experiment_resumes_after_any_interruption(finished, tmp_path, monkeypatch):
    def crash(*_):
        raise Crash

    def resume():
        paper.train(paper.PaperConfig(resume=tmp_path, quiet=True))

    with monkeypatch.context() as patch, pytest.raises(Crash):
        patch.setattr(svm_fitting, "report", crash)
        start(tmp_path)
    with runs.stopped(0.5):
        resume()
    (tmp_path / "runs" / "ppo").mkdir()
    (tmp_path / "runs" / "ppo" / "config.json").touch()
    with runs.stopped(0.7, Crash):
        resume()
    resume()
    for name in ("results.csv", "figure3.png", "rewards.png"):
        assert (tmp_path / name).read_bytes() == (finished / name).read_bytes()


def test_jobs_change_no_result(finished, tmp_path):
    start(tmp_path, jobs=2)
    for name in ("results.csv", "figure3.png", "rewards.png"):
        assert (tmp_path / name).read_bytes() == (finished / name).read_bytes()


def test_resuming_plays_no_evaluation_game_twice(finished, tmp_path, monkeypatch):
    copy = shutil.copytree(finished, tmp_path / "copy")
    (copy / "report.html").unlink()
    monkeypatch.delattr("eval.games.journal.ResultCache.add")  # which every newly played game needs
    assert runs.command("paper", "--resume", copy) == 0
    assert (copy / "report.html").exists()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--env halite", "no paper to reproduce"),
        ("--env halite-solo:shaping=1", "chooses its own shaping"),
        ("--runs 1", "runs=1 is not allowed"),
        ("--seed 4294967295", "is not allowed"),
        ("--resume {finished} --no-quick", "--quick cannot change"),
    ],
)
def test_bad_flags_get_one_line_and_leave_nothing(flags, cause, finished, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert runs.command("paper", *(flag.format(finished=finished) for flag in flags.split())) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert not list(tmp_path.iterdir())
