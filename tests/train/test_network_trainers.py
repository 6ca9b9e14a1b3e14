import io
import json
import re
import shlex
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import agents
import envs
from agents import halite, store
from envs.core import seeds
from envs.core.batch import Batch
from envs.core.errors import InputError
from eval.games import play
from tests import ROOT
from tests.envs import toy
from tests.train import runs
from tests.train.runs import FLEETS, SOLO, curve, files, train, weights
from train import ppo
from train.config import PPOConfig
from train.learners.opponent_pool import OpponentPool
from train.runs.run import format_score

pytestmark = pytest.mark.usefixtures("toys")


def score(agent, spec):
    scenario = envs.scenario(spec)
    return play(scenario, agents.load(str(agent), scenario), seeds.validation_seeds(32)).scores.mean()


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    return train("imitate", tmp_path_factory.mktemp("clone"), env=FLEETS, games=4)


@pytest.mark.parametrize(
    ("trainer", "settings"),
    [
        ("dqn", {"buffer_size": 30_000, "target_every": 20, "replay_ratio": 2, "n_steps": 5}),
        ("ppo", {"steps": 250_000, "rollout": 2048}),
        ("imitate", {"rollout": 512}),
    ],
)
def test_a_learner_learns_to_bring_halite_home(trainer, settings, tmp_path):
    spec = "halite-solo:turns=60"
    sizes = {"steps": 150_000, "games": 128, "hidden": (64, 64), "batch_size": 256, "gamma": 0.95}
    run = train(trainer, tmp_path, env=spec, learning_rate=3e-3, **sizes | settings)
    assert score(run, spec) > max(5 * score("random", spec), score("rule", spec) / 2)


@pytest.mark.parametrize("trainer", ["dqn", "ppo"])
@pytest.mark.parametrize(("limit", "last_value"), [("max_episode_steps", 2), ("turns", 1)])
def test_values_look_past_a_truncation_and_never_past_the_end(trainer, limit, last_value, tmp_path):
    spec = f"grazing:players=1,{limit}=3"
    settings = {"gamma": 0.5, "shaping": 0, "steps": 16_000, "games": 64, "learning_rate": 0.03}
    agent = agents.load(str(train(trainer, tmp_path, env=spec, **settings) / store.LAST), envs.scenario(spec))
    batch = envs.batch(spec, 1, seeds.FIRST_VALIDATION_SEED)
    batch.step([toy.EAT])
    last = batch.step([toy.EAT])[0].observation
    assert agent.network(torch.from_numpy(last))[1].item() == pytest.approx(last_value, abs=0.25)


@pytest.mark.parametrize("trainer", runs.TRAINERS)
@pytest.mark.parametrize("symmetry", ["standard", "augment"])
def test_nobody_takes_a_masked_action_or_trains_on_a_reserved_seed(trainer, symmetry, tmp_path, monkeypatch):
    checked, seen, masks = Batch.run, {True: set(), False: set()}, []

    def watch(batch, commands, actions):
        if len(actions):
            assert batch.rows.mask[np.arange(len(actions)), actions].all()
            masks.append(batch.rows.mask[:, :5].all())
            seen[batch.autoreset].update(batch.seeds)
        return checked(batch, commands, actions)

    def watch_pool(pool, sight, rows, act=OpponentPool.act):
        actions = act(pool, sight, rows)
        assert rows.mask[np.arange(len(rows)), actions].all()
        return actions

    monkeypatch.setattr(Batch, "run", watch)
    monkeypatch.setattr(OpponentPool, "act", watch_pool)
    train(trainer, tmp_path, env=FLEETS, games=4, symmetry=symmetry, opponents=("self",), seed=1)
    assert not all(masks)
    assert len(seen[True]) > 4 and min(seen[True]) >= seeds.FIRST_TRAINING_SEED
    assert seen[False] == set(seeds.validation_seeds(4))


@pytest.mark.parametrize(
    ("trainer", "settings", "stored"),
    [
        ("dqn", {"view": "planes"}, ("planes", "centred", True)),
        ("ppo", {"view": "planes", "symmetry": "augment"}, ("planes", "centred", False)),
        ("ppo", {"view": "planes", "network": "cnn"}, ("planes", "cnn", True)),
        ("imitate", {"symmetry": "none"}, ("compact", "mlp", False)),
        ("dqn", {"preset": "paper"}, ("planes", "paper", True)),
        ("ppo", {"preset": "paper"}, ("planes", "paper", True)),
    ],
    ids=str,
)
def test_views_networks_and_poses_combine(trainer, settings, stored, tmp_path):
    train(trainer, tmp_path, steps=256, validations=1, final_games=2, **settings)
    saved = store.load(tmp_path).settings
    assert (saved["view"], saved["design"]["body"], saved["standard_pose"]) == stored
    assert json.loads((tmp_path / "evaluation.json").read_text())["seeds"] == "1-2"


def test_a_run_logs_a_clip(tmp_path):
    events = EventAccumulator(str(train("ppo", tmp_path, steps=256, final_games=1))).Reload()
    (clip,) = events.Images("clip")
    assert Image.open(io.BytesIO(clip.encoded_image_string)).n_frames == 30


def test_a_run_keeps_the_weights_that_did_best_in_validation(tmp_path):
    step, best = max(curve(train("imitate", tmp_path, steps=5000), "score/validation"), key=lambda at: at[1])
    scenario = envs.scenario(SOLO)
    assert store.load(tmp_path).settings["steps"] == step
    assert (
        play(scenario, agents.load(str(tmp_path), scenario), seeds.validation_seeds(4)).scores.mean() == best
    )


def test_the_stored_command_makes_the_same_weights(tmp_path):
    first = train("ppo", tmp_path / "first", preset="interval", seed=5)
    flags = shlex.split(store.load(first).command)[3:]
    assert runs.command("ppo", *flags, "--out", tmp_path / "again") == 0
    assert files(first) == files(tmp_path / "again")


@pytest.mark.parametrize("trainer", runs.TRAINERS)
def test_init_starts_from_another_runs_network(trainer, clone, tmp_path):
    run = train(trainer, tmp_path, env=FLEETS, games=4, steps=200, init=str(clone), learning_rate=1e-9)
    for name, array in store.load(clone).arrays.items():
        assert np.allclose(store.load(run).arrays[name], array, atol=1e-6)


@pytest.mark.parametrize("source", ["init", "teacher"])
def test_a_network_to_start_from_outranks_the_recipes_view_and_symmetry(source, clone, tmp_path, monkeypatch):
    monkeypatch.setitem(halite.RECIPES["halite"], "imitate", {"view": "planes", "symmetry": "augment"})
    flags = f"--env {FLEETS} --steps 64 --games 2 --validations 1 --validation-games 1 --final-games 0"
    flags += f" --rollout 64 --symmetry standard --{source}"
    assert runs.command("imitate", *flags.split(), clone, "--out", tmp_path) == 0
    assert store.load(tmp_path).settings["view"] == "compact"


def test_kept_actions_keep_their_probabilities(clone, tmp_path):
    scenario = envs.scenario(FLEETS)
    rows = envs.batch(FLEETS, 8, seeds.FIRST_VALIDATION_SEED).rows

    def spawning(path):
        logits = agents.load(str(path), scenario).network(torch.from_numpy(rows.observation))[0]
        return logits.where(torch.from_numpy(rows.mask), -torch.inf).softmax(1)[:, -1].mean().item()

    settings = {"env": FLEETS, "games": 4, "init": str(clone), "steps": 2500, "learning_rate": 5e-3}
    free, kept = (train("ppo", tmp_path / str(len(keep)), keep=keep, **settings) for keep in [(), ("spawn",)])
    drifts = [abs(spawning(run / store.LAST) - spawning(clone)) for run in (free, kept)]
    assert drifts[1] < 0.05 < drifts[0]


def test_the_kl_term_keeps_the_policy_near_the_initial_one(tmp_path):
    first = train("ppo", tmp_path / "first", env="toy")
    scenario = envs.scenario("toy")
    observations = torch.from_numpy(envs.batch("toy", 8, seeds.FIRST_VALIDATION_SEED).rows.observation)

    def policy(path):
        return agents.load(str(path), scenario).network(observations)[0].softmax(1)

    settings = {"env": "toy", "init": str(first), "learning_rate": 5e-3}
    runs = [train("ppo", tmp_path / str(weight), kl_weight=weight, **settings) for weight in (0, 10)]
    free, held = ((policy(run / store.LAST) - policy(first)).abs().mean() for run in runs)
    assert held < free / 2


def test_self_play_meets_newer_versions(tmp_path, monkeypatch):
    settings = {"env": "toy", "opponents": ("self",), "pool_size": 2, "learning_rate": 0.03}
    renewed = train("ppo", tmp_path / "renewed", **settings)
    monkeypatch.setattr(OpponentPool, "admit", lambda *_: None)
    assert weights(renewed) != weights(train("ppo", tmp_path / "frozen", **settings))


@pytest.mark.parametrize(
    ("trainer", "flags", "cause"),
    [
        ("dqn", "--steps 0", "steps=0 is not allowed"),
        ("dqn", "--stpes 5", "--steps"),
        ("dqn", "--gamma nan", "gamma=nan"),
        ("dqn", "--env chess", "unknown scenario"),
        ("dqn", "--view pixels", "unknown halite-solo view"),
        ("dqn", "--preset papre", "did you mean 'paper'"),
        ("dqn", "--network cnn", "needs a view of planes"),
        ("dqn", "--buffer-size 1000000000", "the limit is"),
        ("dqn", "--opponents self", "takes no opponents"),
        ("dqn", "--env halite --opponents rule rule", "takes 1 opponent"),
        ("dqn", "--env toy --symmetry augment", "no symmetries"),
        ("dqn", "--env halite-solo:view=planes --view compact", "contradicts --env"),
        ("dqn", "--pool-size 4", "no effect without --opponents self"),
        ("dqn", "--steps 2000 --learning-starts 2000", "leaves none of the 2000 --steps"),
        ("dqn", "--steps 5000", "--learning-starts 10000 leaves none of the 5000 --steps"),
        ("dqn", "--env toy --symmetry standard", "--symmetry has no effect"),
        ("dqn", "--no-follow-advice", "gives no advice"),
        ("dqn", "--env halite --view planes --no-follow-advice", "gives no advice"),
        ("dqn", "--env halite-solo:interval=10", "no effect without --reward interval"),
        ("dqn", "--env halite-solo:frames=2 --frames 3", "contradicts --env"),
        ("dqn", "--hidden 8 --hidden 16", "--hidden is given twice"),
        ("dqn", "--lr 0.1", "unknown flag --lr; see --help"),
        ("dqn", "--resume nowhere", "no run directory"),
        ("ppo", "--init rule", "--init needs a network"),
        ("ppo", "--env halite-solo --init {clone}", "made for the scenario 'halite'"),
        ("ppo", "--env halite --init {clone} --view planes", "trained with view=compact"),
        ("ppo", "--env halite --init {clone} --hidden 256 128", "--hidden has no effect with --init"),
        ("ppo", "--env halite --init {clone} --no-follow-advice", "--no-follow-advice has no effect"),
        ("ppo", "--env halite --init {clone} --network mlp", "--network has no effect"),
        ("ppo", "--env halite --init {clone} --symmetry none", "--symmetry has no effect"),
        ("ppo", "--env halite --init {clone} --symmetry augment", "sees a standard pose"),
        ("ppo", "--env halite --init {clone} --keep fly", "unknown action"),
        ("ppo", "--keep stay", "--keep needs --init"),
        ("ppo", "--kl-weight 1", "--kl-weight needs --init"),
        ("ppo", "--out {clone}", "already in use"),
        ("imitate", "--teacher nobody", "unknown halite-solo agent"),
        ("imitate", "--player teccles", "no effect without --replays"),
        ("imitate", "--env halite --replays . --teacher rule", "no effect with --replays"),
        ("imitate", "--env halite --replays . --hold-out 1", "no game to learn from"),
        ("imitate", "--env halite --replays .", "holds no .hlt files"),
        ("imitate", "--replays .", "learns from no replays"),
    ],
)
def test_bad_flags_get_one_line_and_leave_nothing(
    trainer, flags, cause, clone, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    assert runs.command(trainer, *(flag.format(clone=clone) for flag in flags.split())) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("error: ") and cause in line
    assert not list(tmp_path.iterdir())


def test_help_shows_the_defaults_of_the_scenario_that_is_named(capsys):
    assert runs.command("ppo", "--env", "halite", "--help") == 0
    assert re.search(r"--games INT[^(]*\(default: 32\)", capsys.readouterr().out)
    assert runs.command("ppo", "--env", "halite", "--resume", "nowhere", "--help") == 0


def test_plain_help_shows_the_defaults_of_a_run_without_flags(capsys):
    assert runs.command("ppo", "--help") == 0
    assert re.search(r"--steps INT[^(]*\(default: 14000000\)", capsys.readouterr().out)


def test_rollouts_grow_with_the_steps_up_to_a_limit(tmp_path):
    ends, config = [0], runs.config("ppo", out=tmp_path, steps=12_000, grow_every=64)
    runs.ppo.train(config, lambda loop: ends.append(loop.steps))
    sizes = np.diff(ends)
    assert sizes[:2].tolist() == [64, 128] and sizes[-1] == sizes[-2] == pytest.approx(64 * 32, rel=0.05)


def test_frames_have_a_flag(tmp_path):
    assert store.load(train("ppo", tmp_path, steps=128, frames=2)).settings["frames"] == 2


def test_a_clip_that_cannot_be_painted_costs_no_result(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("eval.viewer.video.frames", lambda *_, **__: 1 / 0)
    train("ppo", tmp_path, steps=128, final_games=2, quiet=False)
    assert (tmp_path / "evaluation.json").exists()
    assert re.search("this run vs rule|rule vs this run", printed := capsys.readouterr().out)
    assert "no clip" in printed


def test_a_run_names_its_task_its_scores_and_its_opponents(tmp_path, capsys):
    settings = {"reward": "delayed", "opponents": ("random",), "games": 2, "final_games": 2, "quiet": False}
    train("ppo", tmp_path, env=FLEETS, steps=128, validations=1, **settings)
    printed = capsys.readouterr().out
    reward = "reward delayed, shaping 0, bonuses 1, gamma 1"
    assert printed.startswith(f"{FLEETS}: {reward}, view compact, opponents random")
    assert re.search(r"validation score [\d,.]+ with .*\(training score [\d,.]+, ", printed)
    assert f"{FLEETS} against random, seeds 1-2" in printed


def test_small_scores_keep_their_decimals():
    assert [format_score(score) for score in (1.25, 0, 52.54, 8368.2)] == ["1.25", "0.00", "52.5", "8,368"]


@pytest.mark.parametrize("trainer", ["dqn", "ppo"])
@pytest.mark.parametrize("choice", ["best", "sample"])
def test_validation_chooses_how_the_weights_are_played(trainer, choice, tmp_path, monkeypatch, capsys):
    def favouring(scenario, agent, *args, **options):
        outcomes = play(scenario, agent, *args, **options)
        is_favoured = (agent.temperature is None) == (choice == "best")
        return replace(outcomes, scores=outcomes.scores + 10_000 * is_favoured)

    monkeypatch.setattr("train.learners.validation.play", favouring)
    train(trainer, tmp_path, steps=256, final_games=2, quiet=False)
    assert [store.load(tmp_path / name).settings["choice"] for name in (store.BEST, store.LAST)] == [
        choice
    ] * 2
    (run,) = json.loads((tmp_path / "evaluation.json").read_text())["agents"][0]["runs"]
    assert run["settings"]["choice"] == choice
    training, closing = capsys.readouterr().out.split(f"{SOLO}, seeds 1-2")
    assert ("with sampled actions" if choice == "sample" else "with its best action") in training
    notes = [line for line in closing.splitlines() if "sampled" in line]
    assert notes == (["Actions are sampled from the policy for: this run."] if choice == "sample" else [])


def test_python_callers_are_told_of_an_unused_setting_too(clone):
    with pytest.raises(InputError, match="--hidden has no effect"):
        ppo.train(PPOConfig(env="halite", init=str(clone), hidden=(8,)))


@pytest.mark.parametrize("trainer", runs.TRAINERS)
def test_a_weights_file_says_whether_it_has_q_values(trainer, tmp_path):
    stored = store.load(train(trainer, tmp_path, steps=128))
    assert stored.settings["has_q_values"] == (trainer == "dqn")
    assert set(stored.arrays) == {"dense.0.weight", "dense.0.bias", "head.weight", "head.bias"}
    older = {key: value for key, value in stored.settings.items() if key != "has_q_values"}
    for changed in replace(stored, command="python my_trainer.py"), replace(stored, settings=older):
        store.save(tmp_path / store.BEST, changed)
        assert agents.load(str(tmp_path), envs.scenario(SOLO)).has_q_values == (trainer == "dqn")


@pytest.mark.parametrize("trainer", runs.TRAINERS)
@pytest.mark.parametrize(("flag", "status"), [("--help", 0), ("--stpes", 2), ("--pool-size=3", 2)])
def test_help_and_refusals_come_before_torch_is_loaded(trainer, flag, status):
    words = [sys.executable, "-X", "importtime", "-m", f"train.{trainer}", flag]
    ended = subprocess.run(words, cwd=ROOT, capture_output=True, text=True)
    assert ended.returncode == status
    assert "tyro" in ended.stderr and "torch" not in ended.stderr
