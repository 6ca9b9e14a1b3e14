import json
import shlex
import shutil
from dataclasses import replace
from statistics import fmean, median

import numpy as np
import pytest

import agents
import envs
from envs import InputError
from envs.core import seeds
from envs.core.batch import Batch
from eval.games import play
from tests.train import runs
from tests.train.runs import SOLO, Crash
from train import sweep
from train.studies import trainers
from train.sweep import SweepConfig
from train.sweeps.trials import FIRST_SEED, RANDOM_TRIALS, Sweep

TINY = SweepConfig(
    env=SOLO,
    trainer="ppo",
    search=("learning-rate=1e-5..1e-3:log", "hidden=16,16 16"),
    set=("games=16", "rollout=64", "validations=2", "validation_games=4", "batch_size=64"),
    steps=512,
    trials=3,
    together=2,
    runs=2,
    validation_games=64,
    quiet=True,
)


def trials(folder):
    return json.loads((folder / "trials.json").read_text())["trials"]


def outcome(folder):
    return trials(folder), (folder / "best.safetensors").read_bytes()


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    return sweep.train(replace(TINY, out=tmp_path_factory.mktemp("sweep")))


@pytest.fixture
def hill(monkeypatch):
    """Replace training by a score that is highest at a gamma of 0.7, and fails above 0.9."""

    def score(config, folder, opponents, games):
        folder.mkdir()
        (folder / "best.safetensors").write_text(folder.name)
        return "diverged" if config.gamma > 0.9 else config.seed / 100 - abs(config.gamma - 0.7)

    monkeypatch.setattr("train.sweeps.trials.train_and_score", score)


def test_the_sweep_loads_as_its_best_run_and_its_scores_are_real(finished):
    scenario, best = envs.scenario(SOLO), max(trials(finished), key=lambda trial: fmean(trial["scores"]))
    games = FIRST_SEED + np.arange(64)
    assert (
        play(scenario, agents.load(str(finished), scenario), games).scores.mean() == max(best["scores"]) > 0
    )


def test_each_trial_trains_with_its_values_on_the_same_seeds(finished):
    for number, trial in enumerate(trials(finished)):
        for seed in (0, 1):
            path = finished / "runs" / f"trial-{number}-seed-{seed}" / "config.json"
            config = json.loads(path.read_text())["config"]
            assert (config["seed"], config["steps"], config["games"]) == (seed, 512, 16)
            assert config["learning_rate"] == trial["values"]["learning_rate"]
            assert config["hidden"] == [int(width) for width in trial["values"]["hidden"].split()]


def test_a_broken_sweep_ends_like_an_unbroken_one_and_plays_no_evaluation_seed(
    finished, tmp_path, monkeypatch
):
    reset, played, complete = Batch.reset, [], trainers.complete

    def noting(batch, *args, **options):
        tables = reset(batch, *args, **options)
        played.extend(batch.seeds.tolist())
        return tables

    def crashing(config, folder):
        complete(config, folder)
        if folder.name == "trial-1-seed-1":
            raise Crash

    monkeypatch.setattr(Batch, "reset", noting)
    with runs.stopped(0.5):
        sweep.train(replace(TINY, out=tmp_path))
    with monkeypatch.context() as patch, pytest.raises(Crash):
        patch.setattr(trainers, "complete", crashing)
        sweep.train(SweepConfig(resume=tmp_path, quiet=True))
    assert runs.command("sweep", "--resume", tmp_path) == 0
    assert outcome(tmp_path) == outcome(finished)
    assert min(played) == seeds.FIRST_VALIDATION_SEED


def test_jobs_change_no_result(finished, tmp_path):
    assert outcome(sweep.train(replace(TINY, out=tmp_path, jobs=2))) == outcome(finished)
    assert (tmp_path / "config.json").read_bytes() == (finished / "config.json").read_bytes()


def test_the_search_climbs_prunes_laggards_and_survives_failures(hill, tmp_path, capsys):
    sweep.train(SweepConfig(search=("gamma=0..1",), trials=32, out=tmp_path))
    found = trials(tmp_path)
    misses = [abs(trial["values"]["gamma"] - 0.7) for trial in found]
    assert fmean(misses[-8:]) < fmean(misses[:8]) / 2
    assert {trial["state"] for trial in found} == {"complete", "pruned", "failed"}
    for number, trial in enumerate(found):
        firsts = [old["scores"][0] for old in found[: number - number % 4] if old["state"] == "complete"]
        if trial["state"] != "failed":
            lags = len(firsts) >= 4 and trial["scores"][0] < median(firsts)
            assert (len(trial["scores"]) == 1) == lags
    best = int(np.argmin(misses))
    assert (tmp_path / "best.safetensors").read_text() == f"trial-{best}-seed-2"
    assert (
        f"train.ppo --env halite-solo --gamma {found[best]['values']['gamma']}\n" in capsys.readouterr().out
    )


def test_a_lucky_first_run_does_not_save_a_trial_whose_mean_then_lags(tmp_path, monkeypatch):
    later = {4: [20, -2, 50], 5: [20, 0, 10], 6: [9, 50, 50]}

    def score(config, folder, opponents, games):
        folder.mkdir()
        (folder / "best.safetensors").touch()
        return float(later.get(int(folder.name.split("-")[1]), [10] * 3)[config.seed])

    monkeypatch.setattr("train.sweeps.trials.train_and_score", score)
    sweep.train(SweepConfig(search=("gamma=0..0.9",), trials=7, out=tmp_path, quiet=True))
    assert [trial["scores"] for trial in trials(tmp_path)[4:]] == [[20, -2], [20, 0, 10], [9]]


def test_pruning_can_be_switched_off(hill, tmp_path):
    sweep.train(SweepConfig(search=("gamma=0..0.9",), trials=12, prune=False, out=tmp_path, quiet=True))
    assert [len(trial["scores"]) for trial in trials(tmp_path)] == [3] * 12


def test_a_sweep_stops_when_all_its_random_trials_fail(hill, tmp_path):
    with pytest.raises(InputError, match="every trial failed, the first with: diverged"):
        sweep.train(SweepConfig(search=("gamma=0.95..1",), together=1, out=tmp_path, quiet=True))
    assert len(trials(tmp_path)) == RANDOM_TRIALS


def test_a_config_file_holds_the_space_as_tables(hill, tmp_path):
    text = 'env = "halite"\n'
    text += 'trials = 4\n[search]\ngamma = "0..0.9"\nhidden = [[8, 8], [4]]\n[set]\nfollow_advice = false'
    (tmp_path / "sweep.toml").write_text(text)
    assert runs.command("sweep", "--config", tmp_path / "sweep.toml", "--out", tmp_path / "out") == 0
    assert {trial["values"]["hidden"] for trial in trials(tmp_path / "out")} <= {"8 8", "4"}


@pytest.mark.parametrize("trainer", list(trainers.CONFIGS))
def test_every_trainer_has_a_default_search(trainer):
    space = Sweep(SweepConfig(trainer=trainer)).space
    assert len(space.distributions) >= 2


def test_a_bot_is_scored_by_its_share_against_opponents(tmp_path):
    held = ("generations=1", "games=1", "validation_games=2")
    config = replace(TINY, env=runs.FLEETS, trainer="ga", search=("population=2,3",), set=held, steps=None)
    sweep.train(replace(config, opponents=("random",), trials=1, runs=1, out=tmp_path))
    scenario, games = envs.scenario(runs.FLEETS), FIRST_SEED + np.arange(64)
    shares = play(scenario, agents.load(str(tmp_path), scenario), games, opponents="random").shares
    assert trials(tmp_path)[0]["scores"] == [pytest.approx(100 * shares.mean())]


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        ("trials.json", '"format": 1,\n  "trials"', '"format": 2, "rounds"', "has format 2"),
        pytest.param("trials.json", '"format": 1', '"x": ' + "[" * 10**5, "nested too deeply", id="nested"),
        ("trials.json", '"hidden": "', '"hidden": "9', "cannot go on with"),
        ("trials.json", "]", "", "truncated or damaged"),
        ("config.json", '"games=16"', '"init=somewhere:Bot"', "name it again with --set"),
    ],
)
def test_a_changed_file_is_refused(finished, tmp_path, file, old, new, cause):
    path = shutil.copytree(finished, tmp_path / "copy") / file
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=cause):
        sweep.train(SweepConfig(resume=path.parent, quiet=True))


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--set network=cmn", "did you mean 'cnn'"),
        ("--trainer pop", "did you mean 'ppo'"),
        ("--search gama=0..1", "did you mean 'gamma'"),
        ("--search gamma", "expected NAME="),
        ("--search gamma=0.5-0.9", "expected LOW..HIGH"),
        ("--search gamma=0..2", "gamma='2' is not allowed"),
        ("--search gamma=0.9..0.1", "must rise"),
        ("--search gamma=0..1:log", "from above 0"),
        ("--search hidden=1..9", "no single number"),
        ("--search reward=delayed,intervall", "did you mean 'interval'"),
        ("--search pool_size=1..9", "has no effect"),
        ("--search steps=1..9 --steps 5", "both searched and set"),
        ("--set seed=1", "flag of the sweep"),
        ("--trainer imitate --set learning_rate=0.1 batch_size=9", "nothing is left"),
        ("--trainer ga --steps 5", "unknown setting of the trainer 'steps'"),
        ("--opponents rule", "takes no opponents"),
        ("--seed 4294967295", "is not allowed"),
        ("--jobs 0", "jobs=0"),
    ],
)
def test_bad_flags_get_one_line_and_leave_nothing(flags, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert runs.command("sweep", *shlex.split(flags)) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert not list(tmp_path.iterdir())


def stored_by_the_first_release(folder, **settings):
    """That release's config.json had no key `defaults`."""
    config = vars(replace(TINY, trials=1, runs=1, **settings))
    folder.mkdir()
    (folder / "config.json").write_text(json.dumps({"format": 1, "trainer": "sweep", "config": config}))
    return folder


def first_run(folder):
    return json.loads((folder / "runs" / "trial-0-seed-0" / "config.json").read_text())["config"]


@pytest.mark.parametrize("reward", ["interval", "delayed"])
def test_a_sweep_of_the_first_release_keeps_the_defaults_of_its_late_reward(reward, tmp_path, capsys):
    folder = sweep.train(SweepConfig(resume=stored_by_the_first_release(tmp_path / "old", reward=reward)))
    run = first_run(folder)
    assert (run["reward"], run["shaping"], run["gamma"], run["gae_lambda"]) == (reward, 0.9, 0.99, 0.85)
    assert "--shaping 0.9" in capsys.readouterr().out
    with runs.stopped(0.5):
        sweep.train(replace(TINY, trials=2, runs=1, reward=reward, out=tmp_path / "new"))
    new = sweep.train(SweepConfig(resume=tmp_path / "new", quiet=True))
    assert json.loads((new / "runs/trial-1-seed-0/config.json").read_text())["config"]["shaping"] == 0


def test_a_sweep_of_the_first_release_inherits_nothing_from_init(tmp_path):
    first = runs.train("ppo", tmp_path / "first", reward="delayed", steps=64)
    old = stored_by_the_first_release(
        tmp_path / "old", search=TINY.search[:1], set=(*TINY.set, f"init={first}")
    )
    run = first_run(sweep.train(SweepConfig(resume=old, quiet=True)))
    assert (run["reward"], run["shaping"], run["gamma"]) == (None, 0.9, 0.99)


def test_a_sweep_of_the_first_release_keeps_a_setting_that_is_now_refused(tmp_path):
    held = (*TINY.set, "follow_advice=false")
    with pytest.raises(InputError, match="has no effect"):
        sweep.train(replace(TINY, set=held, out=tmp_path / "new"))
    old = sweep.train(SweepConfig(resume=stored_by_the_first_release(tmp_path / "old", set=held), quiet=True))
    assert trials(old)[0]["state"] == "complete" and first_run(old)["follow_advice"] is False
