import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import agents
import envs
from agents import store
from envs.core.errors import InputError
from envs.core.seeds import FIRST_TRAINING_SEED, validation_seeds
from envs.halite.replay import read_json
from eval.games import play
from tests import ROOT
from train.imitation.recordings import find_player
from train.imitation.svm_examples import ExampleSample
from train.svm import SvmConfig, train

SOLO = envs.scenario("halite-solo")
REPLAYS = ROOT / "tests" / "parity" / "sample" / "halite" / "replays"
QUICK = {"games": 10, "rows": 300, "validation_games": 10, "final_games": 0, "quiet": True}


def run(out, **settings):
    return json.loads((train(SvmConfig(out=out, **QUICK | settings)) / "fit.json").read_text())


def test_a_teacher_is_learnt_and_measured_on_other_games(tmp_path):
    fit = run(tmp_path)
    training, held_out = fit["training"], fit["held_out"]
    assert (len(training["games"]), len(held_out["games"]), training["rows"]) == (8, 2, 300)
    assert not set(training["games"]) & set(held_out["games"])
    assert min(map(int, training["games"] + held_out["games"])) >= FIRST_TRAINING_SEED
    assert 200 < held_out["rows"] <= 2 * 149
    assert held_out["balanced_accuracy"] > 0.45
    score = play(SOLO, agents.load(str(tmp_path), SOLO), validation_seeds(10)).scores.mean()
    assert score == fit["validation_score"] > 5000


def test_a_seed_fixes_the_run(tmp_path):
    for name, seed in (("first", 0), ("again", 0), ("other", 1)):
        run(tmp_path / name, seed=seed, rows=50, validation_games=1)
    first, again, other = (store.load(tmp_path / name).arrays for name in ("first", "again", "other"))
    assert np.array_equal(first["weights"], again["weights"])
    assert not np.array_equal(first["weights"], other["weights"])


def test_only_the_first_turns_of_a_replay_are_learnt(tmp_path):
    fit = run(tmp_path, replays=REPLAYS / "001-benchmark.hlt", player="0", turns=12)
    assert (fit["training"]["rows"], fit["held_out"]["rows"]) == (11, 0)


def test_a_copy_of_a_replay_counts_once(tmp_path):
    shutil.copytree(REPLAYS, tmp_path / "replays")
    (tmp_path / "replays" / "plain.hlt").write_bytes(read_json(REPLAYS / "001-benchmark.hlt"))
    fit = run(tmp_path / "run", replays=tmp_path / "replays")
    assert len(fit["training"]["games"]) == len(fit["held_out"]["games"]) == 1
    assert fit["held_out"]["rows"]


@pytest.mark.parametrize(
    ("wanted", "player"),
    [
        (None, 2),
        ("1", 1),
        ("Ann Lee", 3),
        ("ann lee v1", 0),
        ("bo", 1),
        ("77", 2),
        ("ann", None),
        ("4", None),
    ],
)
def test_a_player_is_the_winner_or_is_found_by_id_or_name(wanted, player):
    recording = SimpleNamespace(names=["Ann Lee v1", "Bo", "77 v2", "Ann Lee v3"], ranks=[4, 3, 1, 2])
    assert find_player(recording, wanted) == player


def test_a_sample_draws_evenly_from_all_that_it_was_offered():
    sample = ExampleSample(400, np.random.default_rng(0))
    for part in range(100):
        sample.offer(np.full((100, 1), part), np.full(100, part))
    features, labels = sample.draw()
    assert np.array_equal(features[:, 0], labels)
    assert len(labels) == len(sample) == 400
    assert np.bincount(labels // 25).min() > 70


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"replays": REPLAYS, "teacher": "rule"}, "not both"),
        ({"player": "ann"}, "--player"),
        ({"hold_out": 1}, "no game to learn from"),
        ({"rows": 10**6}, "rows="),
        ({"teacher": "exec:cat"}, "a contest bot cannot be the --teacher"),
        ({"teacher": "rulle"}, "did you mean 'rule'"),
        ({"teacher": "rule:mine_at=0"}, "fewer than two different actions"),
        ({"turns": 1}, "fewer than two different actions"),
        ({"replays": REPLAYS, "player": "nobody"}, "no replay has the player 'nobody'; there are '"),
        ({"replays": Path(__file__)}, r"test_svm\.py: not a Halite III replay"),
    ],
)
def test_bad_input_leaves_no_run_directory(tmp_path, settings, cause):
    with pytest.raises(InputError, match=cause):
        run(tmp_path / "run", **settings)
    assert not (tmp_path / "run").exists()
