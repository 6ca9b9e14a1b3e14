import json
import signal
import subprocess
import sys
import time

import pytest
from tensorboard.plugins.hparams import metadata

import agents
import envs
from agents import store
from envs.core.errors import InputError
from tests import ROOT
from tests.train import runs
from tests.train.runs import FLEETS, SOLO, Crash, curve, files, resume, stopped, train, weights
from train.runs import checkpoint
from train.runs.checkpoint import CHECKPOINT

pytestmark = pytest.mark.usefixtures("toys")


@pytest.mark.parametrize("trainer", runs.TRAINERS)
def test_the_seed_alone_decides_the_weights(trainer, tmp_path):
    first, again, other = (train(trainer, tmp_path / str(at), seed=seed) for at, seed in enumerate([3, 3, 4]))
    assert files(first) == files(again)
    assert weights(first) != weights(other)


def test_threads_do_not_change_a_small_mlp(tmp_path):
    settings = {"games": 2048, "steps": 8192, "rollout": 4096, "validations": 1}
    one, two = (train("ppo", tmp_path / str(count), threads=count, **settings) for count in (1, 2))
    assert weights(one) == weights(two)


@pytest.mark.parametrize(
    ("trainer", "settings"),
    [
        ("dqn", {"symmetry": "augment", "env": f"{SOLO},frames=2,max_episode_steps=11"}),
        ("dqn", {"env": "toy", "games": 64, "steps": 12_000, "replay_ratio": 0.2}),
        ("ppo", {"reward": "interval"}),
        ("ppo", {"env": "toy:players=3,in_turn=true", "opponents": ("self", "rule")}),
        ("ppo", {"env": f"{FLEETS},players=4", "opponents": ("self", "rule", "self"), "games": 4}),
        (
            "ppo",
            {"env": "toy:turns=8", "games": 4, "network": "gru", "opponents": ("self",), "optimiser": "muon"},
        ),
        ("dqn", {"env": "toy:max_episode_steps=11", "network": "gru", "epsilon": 0.01}),
        ("ppo", {"env": "toy:turns=4", "mix": ("toy:players=3",), "opponents": ("self",), "network": "gru"}),
        ("ppo", {"env": FLEETS, "critic": "central", "games": 4}),
        ("ppo", {"env": "toy:turns=4,players=3,in_turn=true", "opponents": ("self",), "pool_size": 0}),
        ("imitate", {"env": "toy", "network": "gru"}),
        ("imitate", {"teacher": "genetic"}),
        ("imitate", {"teacher": "planner:width=5", "teacher_fraction": 1.0}),
        ("imitate", {"teacher": "svm:full=0.1"}),
        ("imitate", {"env": FLEETS, "games": 4}),
    ],
    ids=str,
)
def test_a_run_that_was_stopped_and_crashed_ends_like_an_unbroken_one(trainer, settings, tmp_path):
    unbroken, broken = train(trainer, tmp_path / "unbroken", **settings), tmp_path / "broken"
    with stopped(0.3):
        train(trainer, broken, **settings)
    with stopped(0.8, Crash):
        resume(trainer, broken)
    with stopped(0.6):
        resume(trainer, broken)
    resume(trainer, broken)
    assert files(broken) == files(unbroken)
    assert not (broken / CHECKPOINT).exists()
    for tag in ("score/validation", "score/train", "train/learning_rate"):
        assert curve(broken, tag) == curve(unbroken, tag)


def test_dqn_survives_ctrl_c_and_kill_9(tmp_path):
    folder = tmp_path / "broken"
    flags = ["--env", SOLO, "--steps", "5000", "--games", "16", "--hidden", "16", "--learning-starts", "0"]
    flags += ["--validation-games", "4", "--final-games", "0", "--checkpoint-seconds", "0"]

    def stop(number, *flags):
        def saved_steps():
            return store.load(folder / store.LAST).settings["steps"] if (folder / store.LAST).exists() else 0

        target = saved_steps() + 600
        with subprocess.Popen(
            [sys.executable, "-m", "train.dqn", *map(str, flags)],
            cwd=ROOT,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        ) as process:
            while process.poll() is None and saved_steps() < target:
                time.sleep(0.01)
            process.send_signal(number)
            return process.communicate()[0], process.returncode

    output, status = stop(signal.SIGINT, *flags, "--out", folder)
    assert status == 130
    assert f"--resume {folder}" in output and "Traceback" not in output
    output, status = stop(signal.SIGKILL, "--resume", folder)
    assert status == -signal.SIGKILL
    assert runs.command("dqn", "--resume", folder) == 0
    assert runs.command("dqn", *flags, "--out", tmp_path / "unbroken") == 0
    assert files(folder) == files(tmp_path / "unbroken")


def test_a_run_that_crashed_before_its_first_checkpoint_starts_over(tmp_path):
    with stopped(0.6, Crash):
        train("dqn", tmp_path / "broken")
    assert not (tmp_path / "broken" / CHECKPOINT).exists()
    broken, unbroken = resume("dqn", tmp_path / "broken"), train("dqn", tmp_path / "unbroken")
    assert files(broken) == files(unbroken)
    assert curve(broken, "train/loss") == curve(unbroken, "train/loss")


def test_a_run_loads_as_an_agent_from_its_first_checkpoint_on(tmp_path):
    with stopped(0.01):
        train("ppo", tmp_path)
    assert agents.load(str(tmp_path), envs.scenario(SOLO)).options["view"] == "compact"


def test_resuming_a_finished_run_changes_no_file(tmp_path):
    train("ppo", tmp_path, final_games=3)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    resume("ppo", tmp_path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_ctrl_c_in_the_last_iteration_is_not_lost(tmp_path):
    with stopped(1):
        train("ppo", tmp_path / "late", final_games=3)
    assert files(resume("ppo", tmp_path / "late")) == files(train("ppo", tmp_path / "whole", final_games=3))
    assert (tmp_path / "late" / "evaluation.json").exists()


@pytest.mark.parametrize(
    "damage",
    [lambda data: data[: len(data) // 2], lambda data: b"", lambda data: data[:-1] + bytes([data[-1] ^ 1])],
    ids=["cut", "empty", "flipped"],
)
def test_a_damaged_checkpoint_is_refused_and_left_alone(damage, tmp_path):
    with stopped(0.5):
        train("dqn", tmp_path)
    path, before = tmp_path / CHECKPOINT, files(tmp_path)
    path.write_bytes(damaged := damage(path.read_bytes()))
    with pytest.raises(InputError, match=f"{CHECKPOINT} is damaged.*delete it"):
        resume("dqn", tmp_path)
    assert (path.read_bytes(), files(tmp_path)) == (damaged, before)


def test_a_checkpoint_of_another_format_or_run_is_refused(tmp_path, monkeypatch):
    for name, hidden in (("wide", (32,)), ("narrow", (8,))):
        with stopped(0.5):
            train("dqn", tmp_path / name, hidden=hidden)
    (tmp_path / "wide" / CHECKPOINT).replace(tmp_path / "narrow" / CHECKPOINT)
    with pytest.raises(InputError, match="does not fit the run's config"):
        resume("dqn", tmp_path / "narrow")
    monkeypatch.setattr(checkpoint, "FORMAT", 2)
    with pytest.raises(InputError, match="has format 1"):
        resume("dqn", tmp_path / "narrow")


def test_flags_may_repeat_a_runs_settings_but_not_contradict_them(tmp_path, capsys):
    with stopped(0.5):
        train("ppo", tmp_path, seed=1)
    for flag, value in (("--seed", 2), ("--seed", 0), ("--env", "halite-solo"), ("--out", "elsewhere")):
        assert runs.command("ppo", "--resume", tmp_path, flag, value) == 2
        assert f"{flag} cannot change" in capsys.readouterr().err
    with pytest.raises(InputError, match="--steps cannot change"):
        resume("ppo", tmp_path, steps=5)
    with pytest.raises(InputError, match=r"a run of train\.ppo, not of train\.dqn"):
        resume("dqn", tmp_path)
    assert runs.command("ppo", "--resume", tmp_path, "--seed=1", "--hidden", 16) == 0
    assert runs.command("ppo", "--resume", tmp_path, "--reward", "immediate", "--frames", 1) == 0


def test_flags_that_change_no_result_may_differ_on_resuming_and_then_stay(tmp_path):
    with stopped(0.3):
        train("ppo", tmp_path / "run", threads=2)
    with stopped(0.6):
        resume("ppo", tmp_path / "run", device="cpu", final_games=2)
    assert runs.command("ppo", "--resume", tmp_path / "run", "--threads", 1, "--checkpoint-seconds", 99) == 0
    saved = json.loads((tmp_path / "run" / "config.json").read_text())["config"]
    assert (saved["device"], saved["threads"], saved["checkpoint_seconds"]) == ("cpu", 1, 99)
    assert (tmp_path / "run" / "evaluation.json").exists()
    assert weights(tmp_path / "run") == weights(train("ppo", tmp_path / "whole"))


def test_a_config_file_alone_never_imports_a_module(tmp_path):
    with stopped(0.5):
        train("imitate", tmp_path)
    saved = json.loads((tmp_path / "config.json").read_text())
    saved["config"]["teacher"] = "somewhere:Bot"
    (tmp_path / "config.json").write_text(json.dumps(saved))
    with pytest.raises(InputError, match="name it again with --teacher"):
        resume("imitate", tmp_path)


@pytest.mark.parametrize("trainer", ["dqn", "ppo"])
def test_tensorboard_has_the_scalars_and_the_hyper_parameters(trainer, tmp_path):
    log = runs.events(train(trainer, tmp_path, gamma=0.75))
    assert set(log.Tags()["scalars"]) >= {
        *("score/train", "score/validation", "rollout/ep_rew_mean", "rollout/ep_len_mean"),
        *("train/loss", "train/exploration", "train/learning_rate", "speed/steps_per_second"),
    }
    assert log.Scalars("rollout/ep_len_mean")[-1].value == 30
    content = log.PluginTagToContent("hparams")[metadata.SESSION_START_INFO_TAG]
    assert metadata.parse_session_start_info_plugin_data(content).hparams["gamma"].number_value == 0.75


def test_a_runs_config_file_makes_the_same_run_again(tmp_path):
    first = train("ppo", tmp_path / "first", seed=4)
    assert runs.command("ppo", "--config", first / "config.json", "--out", tmp_path / "again") == 0
    assert files(tmp_path / "again") == files(first)


def test_a_run_that_was_moved_to_an_unprintable_name_is_refused_untouched(tmp_path):
    with stopped(0.5):
        train("ppo", tmp_path / "run")
    moved = (tmp_path / "run").rename(tmp_path / "run\x1b")
    before = {path: path.read_bytes() for path in moved.iterdir()}
    with pytest.raises(InputError, match="must be printable"):
        resume("ppo", moved, steps=2000)
    assert {path: path.read_bytes() for path in moved.iterdir()} == before
