import shutil
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

import envs
from agents.halite.labels import fleet_actions
from envs.core.errors import InputError
from envs.core.observer import Observer
from envs.halite.replay import HaliteRecording
from envs.halite.replay import read as read_replay
from tests import ROOT
from tests.train import runs
from tests.train.runs import FLEETS, curve, files, resume, stopped, train
from train.imitation.replays import ReplayDataset, Reservoir
from train.learners.learner import Learner, training_scenario

SAMPLE = ROOT / "tests" / "parity" / "sample" / "halite" / "replays"
MELEE = SAMPLE / "037-melee-4p.hlt"


def reader(replays, **settings):
    config = runs.config("imitate", env=FLEETS, replays=replays, **settings)
    return ReplayDataset(config, Learner(config, training_scenario(config)))


def test_a_rows_label_is_what_its_unit_went_on_to_do():
    scenario, replay = envs.scenario("halite"), read_replay(MELEE)
    observer, turns, done = Observer(scenario, config=replay.config), list(replay.turns()), set()
    steps = {"north": (0, -1), "south": (0, 1), "east": (1, 0), "west": (-1, 0), "stay": (0, 0)}
    for turn, later in pairwise(turns):
        rows = observer.rows(turn.sight, follows=True)
        labels, spawns = fleet_actions(turn, rows), 0
        for at in np.flatnonzero((labels >= 0) & rows.mask[np.arange(len(rows)), labels]):
            done.add(action := scenario.game.actions[labels[at]])
            spawns += action == "spawn"
            if rows.slot[at] and action in steps:
                old, new = (one.sight.ships[0, rows.player[at], rows.slot[at] - 1] for one in (turn, later))
                x, y = np.add((old["x"], old["y"]), steps[action]) % (
                    replay.config.width,
                    replay.config.height,
                )
                assert new["id"] != old["id"] or (new["x"], new["y"]) == (x, y)
        assert spawns == later.sight.games["next_ship"][0] - turn.sight.games["next_ship"][0]
    assert done >= {*steps, "spawn"}


def test_whole_games_are_held_out_and_copies_count_once(tmp_path):
    shutil.copytree(SAMPLE, tmp_path, dirs_exist_ok=True)
    shutil.copy(MELEE, tmp_path / "copy.hlt")
    dataset = reader(tmp_path)
    assert (dataset.training.games, dataset.held_out.games) == (1, 1)
    assert (
        dataset.held_out.offered
        == reader(MELEE, follow_advice=False).training.offered
        > reader(MELEE).training.offered
    )


def test_the_winner_is_followed_unless_a_player_is_named():
    winner = read_replay(MELEE).ranks.index(1)
    counts = [
        reader(MELEE, player=player).training.offered for player in (None, str(winner), str(3 - winner))
    ]
    assert counts[0] == counts[1] != counts[2]
    with pytest.raises(InputError, match=r"no replay has the player 'nobody'; there are"):
        reader(MELEE, player="nobody")


def test_memory_is_bounded_and_early_rows_count_like_late_ones():
    scenario = envs.scenario("halite-solo")
    reservoir = Reservoir(scenario, 100_000, np.random.default_rng(0))
    for part in range(100):
        reservoir.offer(np.full((200, scenario.layout.size), part), np.ones((200, 5)), np.full(200, part))
    observations, masks, labels = reservoir.take(np.arange(len(reservoir)))
    assert 90_000 < observations.nbytes + masks.nbytes + labels.nbytes <= 100_000
    assert (observations == labels[:, None]).all()
    assert labels.mean() == pytest.approx(49.5, abs=3)


def test_a_clone_fits_its_game_resumes_and_starts_ppo(tmp_path):
    settings = {"env": FLEETS, "replays": SAMPLE, "steps": 12_800, "learning_rate": 0.01, "validations": 2}
    unbroken = train("imitate", tmp_path / "unbroken", **settings)
    assert curve(unbroken, "train/loss")[-1][1] < curve(unbroken, "train/loss")[0][1] / 2
    assert [step for step, _ in curve(unbroken, "held_out/accuracy")] == [6400, 12_800]
    with stopped(0.4):
        train("imitate", tmp_path / "broken", **settings)
    assert files(resume("imitate", tmp_path / "broken")) == files(unbroken)
    assert files(train("ppo", tmp_path / "ppo", env=FLEETS, games=4, steps=100, init=str(unbroken)))


def test_changed_or_damaged_replays_are_refused(tmp_path):
    replays = shutil.copytree(SAMPLE, tmp_path / "replays")
    with stopped(0.1):
        train("imitate", tmp_path / "run", env=FLEETS, replays=replays)
    (replays / MELEE.name).unlink()
    with pytest.raises(InputError, match="have changed"):
        resume("imitate", tmp_path / "run")
    (replays / "cut.hlt").write_bytes(MELEE.read_bytes()[:500])
    with pytest.raises(InputError, match=r"cut\.hlt: the replay is truncated"):
        train("imitate", tmp_path / "other", env=FLEETS, replays=replays)
    assert not (tmp_path / "other").exists()


@pytest.mark.parametrize(
    "change", [{"width": 8}, {"height": 9}, {"width": 66}, {"height": 128}, {"players": 8}], ids=str
)
def test_a_game_that_the_view_cannot_show_is_refused(change, monkeypatch):
    read = HaliteRecording.__init__

    def read_changed(replay, *arguments):
        read(replay, *arguments)
        replay.config = replace(replay.config, **change)

    monkeypatch.setattr(HaliteRecording, "__init__", read_changed)
    with pytest.raises(
        InputError, match=r"melee-4p\.hlt: the compact view takes sides of 10 to 64 and up to 4"
    ):
        reader(MELEE)


def test_an_observer_refuses_to_follow_a_jump():
    replay = read_replay(MELEE)
    observer, turns = Observer(envs.scenario("halite"), config=replay.config), list(replay.turns())
    observer.rows(turns[5].sight, follows=True)
    for turn in (0, 9):
        with pytest.raises(InputError, match=rf"turns \[{turn}\] do not follow the turns \[5\]"):
            observer.rows(turns[turn].sight, follows=True)
    assert len(observer.rows(turns[6].sight, follows=True)) == 4 + turns[6].sight.games["ships"][0]
