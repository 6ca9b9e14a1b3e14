"""Files that version 1 wrote must open, whole, in every later version. Never write these samples again."""

import json
import lzma
import shutil
from pathlib import Path

import numpy as np
import pytest

import envs
from agents import store
from agents.halite.paper import STUDY
from envs.core.batch.snapshot import Snapshot
from eval import ab, arena, compare, ladder, league_file
from eval.games import matches
from eval.report import highlights
from eval.viewer.replay import Replay
from tests.stored import fingerprints
from tests.train import runs
from tests.train.studies.test_paper import TINY
from train import ga, paper, svm, sweep
from train.config import PPOConfig
from train.config.stored import read_config
from train.evolution import tuning
from train.runs import checkpoint

SAMPLES = Path(__file__).with_name("format-1")
EXPECTED = json.loads((SAMPLES / "expected.json").read_text())
UNFINISHED = [name for name, values in EXPECTED.items() if "steps" in values]

pytestmark = pytest.mark.usefixtures("one_torch_thread")


@pytest.fixture
def sample(tmp_path):
    def unpacked(name):
        folder = shutil.copytree(SAMPLES / name, tmp_path / name)
        for path in folder.glob("*.xz"):
            path.with_suffix("").write_bytes(lzma.decompress(path.read_bytes()))
        return folder

    return unpacked


def read(path):
    return json.loads(path.read_text())


def assert_holds(new, old):
    """A record may gain keys, but those that it had keep their values."""
    if isinstance(old, dict):
        for key in old.keys() - {"versions"}:
            assert_holds(new[key], old[key])
    elif isinstance(old, list):
        for pair in zip(new, old, strict=True):
            assert_holds(*pair)
    else:
        assert new == (pytest.approx(old, rel=1e-4) if isinstance(old, float) else old)


@pytest.mark.parametrize("name", [name for name, values in EXPECTED.items() if "agent" in values])
def test_an_agent_acts_as_it_did(name):
    scenario = envs.scenario(read(SAMPLES / name / "config.json")["config"]["env"])
    path = max((SAMPLES / name).glob("*st.safetensors"))  # the last, where there is one
    assert fingerprints.of_agent(scenario, path) == EXPECTED[name]["agent"]


def test_a_run_that_named_a_replaced_setting_keeps_the_scenario_that_it_played(sample):
    path = sample("ppo-halite") / "config.json"
    stored = read(path)
    stored["config"]["env"] = "halite:size=48,width=32,height=32,turns=9"
    path.write_text(json.dumps(stored))
    assert read_config(path.parent, PPOConfig).env == "halite:size=48,turns=9"


@pytest.mark.parametrize("name", UNFINISHED)
def test_a_checkpoint_restores_the_learner_and_its_games(name, sample):
    learner = fingerprints.restored(folder := sample(name))
    assert learner.steps == EXPECTED[name]["steps"]
    held = learner.state()
    for key, array in checkpoint.load(folder / checkpoint.CHECKPOINT).items():
        if not key.startswith(("collector/games/", "validation")):
            np.testing.assert_array_equal(held[key], array, key)
    assert fingerprints.of_games(learner.collector.match) == EXPECTED[name]["games"]


@pytest.mark.parametrize("name", UNFINISHED)
def test_an_unfinished_run_goes_on_to_its_end(name, sample):
    before = runs.weights(folder := sample(name))
    runs.resume(name.partition("-")[0], folder)
    assert store.load(folder / store.LAST).settings["steps"] >= 400
    assert runs.weights(folder) != before
    assert not (folder / checkpoint.CHECKPOINT).exists()
    earlier = [step for step, _ in runs.curve(folder, "score/validation") if step <= EXPECTED[name]["steps"]]
    assert bool(earlier) == any((SAMPLES / name).glob("events.*"))


@pytest.mark.parametrize("name", EXPECTED["views"])
def test_games_with_another_view_are_restored(name, sample):
    """Each file holds the games' part of a checkpoint."""
    match = fingerprints.match_of(EXPECTED["views"][name]["env"])
    match.restore(Snapshot(match.scenario.spec, checkpoint.load(sample("views") / f"{name}.safetensors")))
    assert fingerprints.of_games(match) == EXPECTED["views"][name]["games"]


def test_a_finished_svm_run_resumes_to_the_same_evaluation(sample):
    folder = svm.train(svm.SvmConfig(resume=sample("svm-halite-solo"), quiet=True))
    new, old = (read(place / "evaluation.json") for place in (folder, SAMPLES / folder.name))
    assert_holds(new["pairs"], old["pairs"])
    assert (folder / store.BEST).read_bytes() == (SAMPLES / folder.name / store.BEST).read_bytes()


def test_a_population_evolves_to_the_end_of_an_unbroken_run(sample):
    folder = ga.train(ga.GAConfig(resume=sample("ga-halite-solo"), quiet=True))
    assert_holds(read(folder / tuning.CHECKPOINT), EXPECTED["ga-halite-solo"]["end"])


def test_a_sweep_ends_like_an_unbroken_one(sample):
    folder = sweep.train(sweep.SweepConfig(resume=sample("sweep-halite-solo"), quiet=True))
    assert_holds(read(folder / "trials.json"), EXPECTED["sweep-halite-solo"]["end"])


def test_an_experiment_reports_again_from_its_runs_and_games(sample, monkeypatch):
    folder = sample("paper-halite-solo")
    shutil.unpack_archive(folder / "folders.tar", folder, filter="data")
    monkeypatch.chdir(folder.parent)
    monkeypatch.setitem(STUDY, "quick", TINY)
    monkeypatch.delattr("eval.games.journal.ResultCache.add")  # which every newly played game needs
    monkeypatch.setattr(highlights, "write", lambda *_: {})
    paper.train(paper.PaperConfig(resume=Path(folder.name), quiet=True))
    assert_holds(read(folder / "rewards.json"), read(SAMPLES / folder.name / "rewards.json"))
    assert (folder / "results.csv").read_text() == (SAMPLES / folder.name / "results.csv").read_text()


def test_a_journals_games_are_not_played_again(sample, monkeypatch):
    monkeypatch.delattr(matches, "AgentBatch")
    ab.main(ab.ABConfig(resume=(folder := sample("ab-unfinished"))))
    assert_holds(read(folder / "verdict.json"), stored_verdict())


def stored_verdict():
    """Without the values that depend on where the test stops, which is now later."""
    record = read(SAMPLES / "ab-halite-solo" / "verdict.json")
    del record["seed_count"], record["games"], record["difference"]
    del record["candidate"]["mean"], record["baseline"]["mean"]
    return record


def test_a_halite_league_keeps_its_ratings_and_goes_on(sample):
    def results():
        with league_file.opened(folder) as file:
            return file.results()

    folder = sample("arena-halite")
    before = results()
    arena.main(arena.ArenaConfig(resume=folder))
    assert_holds(read(folder / "standings.json"), read(SAMPLES / folder.name / "standings.json"))
    assert (folder / "results.csv").read_text() == (SAMPLES / folder.name / "results.csv").read_text()
    arena.main(arena.ArenaConfig(resume=folder, seeds="1-3"))
    assert (len(before), len(results())) == (12, 18)
    assert before.items() < results().items()


@pytest.mark.parametrize("name", EXPECTED["replays"])
def test_a_replay_plays_to_its_result(name):
    replay, expected = Replay.load(SAMPLES / "replays" / f"{name}.cgr"), EXPECTED["replays"][name]
    assert {key: getattr(replay, key) for key in expected} == expected


RECORDS = {
    "compare-halite": lambda out: compare.main(
        compare.CompareConfig("halite:turns=150", ("random", "rule"), seeds="1-4", out=out, games=False)
    ),
    "ab-halite-solo": lambda out: ab.main(ab.ABConfig("rule", "random", "halite-solo:turns=40", out=out)),
    "ladder-snake": lambda out: ladder.main(
        ladder.LadderConfig("snake:turns=40", ("random", "rule"), "1-4", out)
    ),
}


@pytest.mark.parametrize("name", RECORDS)
def test_a_records_command_writes_the_same_record(name, tmp_path):
    RECORDS[name](tmp_path)
    for old in (SAMPLES / name).iterdir():
        if old.suffix == ".json":
            assert_holds(read(tmp_path / old.name), stored_verdict() if old.stem == "verdict" else read(old))
        else:
            assert (tmp_path / old.name).read_text() == old.read_text()
