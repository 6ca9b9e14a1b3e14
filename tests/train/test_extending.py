"""`--resume RUN --steps MORE`."""

import json
import shutil

import numpy as np
import pytest

from agents import store
from tests import ROOT
from tests.train import runs
from tests.train.runs import Crash, curve, files, resume, stopped, train, weights
from train.config import PPOConfig
from train.recipes import configure
from train.runs.checkpoint import CHECKPOINT

pytestmark = pytest.mark.usefixtures("toys")


def steps(folder, name=store.LAST):
    return store.load(folder / name).settings["steps"]


@pytest.mark.parametrize("trainer", runs.TRAINERS)
@pytest.mark.parametrize("has_ended", [True, False])
def test_more_steps_extend_a_run_and_its_curves(trainer, has_ended, tmp_path):
    if has_ended:
        train(trainer, tmp_path)
    else:
        with stopped(0.8):
            train(trainer, tmp_path)
    before, earlier = weights(tmp_path), curve(tmp_path, "score/validation")
    assert runs.command(trainer, "--resume", tmp_path, "--steps", 2000) == 0
    scores = curve(tmp_path, "score/validation")
    assert scores[: len(earlier)] == earlier and scores[-1][0] == steps(tmp_path) >= 2000
    assert weights(tmp_path) != before
    assert steps(tmp_path, store.BEST) == max(scores, key=lambda at: at[1])[0]
    assert store.load(tmp_path / store.LAST).command.endswith("--resume RUN --steps 2000")


def test_an_extension_starts_from_the_last_weights(tmp_path):
    before = store.load(train("ppo", tmp_path) / store.LAST).arrays
    saved = json.loads((tmp_path / "config.json").read_text())
    saved["config"] |= {"learning_rate": 1e-9, "seed": 1}
    (tmp_path / "config.json").write_text(json.dumps(saved))
    for name, array in store.load(resume("ppo", tmp_path, steps=2000) / store.LAST).arrays.items():
        assert np.allclose(array, before[name], atol=1e-6)


@pytest.mark.parametrize(
    ("trainer", "settings"), [("dqn", {}), ("ppo", {"env": "toy", "opponents": ("self",)})]
)
def test_an_extension_that_was_broken_off_ends_like_an_unbroken_one(trainer, settings, tmp_path):
    whole = train(trainer, tmp_path / "whole", **settings)
    broken = shutil.copytree(whole, tmp_path / "broken")
    with stopped(0.2):
        resume(trainer, broken, steps=6000)
    with stopped(0.8, Crash):
        resume(trainer, broken)
    assert files(resume(trainer, broken)) == files(resume(trainer, whole, steps=6000))


def test_an_extension_keeps_the_earlier_evaluation(tmp_path):
    before = (train("ppo", tmp_path, final_games=2) / "evaluation.json").read_bytes()
    resume("ppo", tmp_path, steps=1500)
    assert (tmp_path / "evaluation-1280.json").read_bytes() == before
    assert (tmp_path / "evaluation.json").exists()


def test_the_default_length_extends_a_run_if_it_is_named(tmp_path):
    train("ppo", tmp_path)
    with stopped(0):
        runs.ppo.train(configure(PPOConfig, resume=tmp_path, steps=PPOConfig.steps))
    assert json.loads((tmp_path / "config.json").read_text())["config"]["steps"] == PPOConfig.steps


def test_a_run_that_lost_its_checkpoint_goes_on_from_its_last_weights(tmp_path, capsys):
    with stopped(0.5):
        train("dqn", tmp_path)
    (tmp_path / CHECKPOINT).unlink()
    assert runs.command("dqn", "--resume", tmp_path) == 0
    assert "from step 640" in capsys.readouterr().out and steps(tmp_path) == 1280


def test_a_finished_run_of_format_1_is_extended(tmp_path):
    sample = ROOT / "tests" / "stored" / "format-1" / "paper-halite-solo" / "folders.tar.xz"
    shutil.unpack_archive(sample, tmp_path, filter="data")
    for trainer in "dqn", "ppo":
        folder = tmp_path / "runs" / f"{trainer}-delayed-0"
        before, more = weights(folder), 2 * steps(folder)
        resume(trainer, folder, steps=more)
        assert steps(folder) >= more and weights(folder) != before
