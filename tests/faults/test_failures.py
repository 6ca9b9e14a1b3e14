"""Full disks, diverged training, and processes that want the same folder."""

import multiprocessing
import resource
import time
from functools import partial
from unittest import mock

import numpy as np
import pytest

from agents import store
from envs.core.errors import InputError
from eval.cli import folders
from tests.faults import commands
from tests.faults.commands import OUT
from tests.train import runs
from train.learners.loop import TrainingLoop
from train.runs.checkpoint import CHECKPOINT


def fill_the_disk(room):
    """Python ignores the signal of this limit, so a write fails as on a full disk."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))


def run_with_room(module, words, cwd, room):
    """Return the exit status and stderr. A pipe, unlike pytest's files, is not subject to the limit."""
    reader, writer = multiprocessing.Pipe(duplex=False)

    def prepare():
        errors = mock.Mock(write=writer.send)
        mock.patch.multiple("sys", stdout=mock.Mock(isatty=bool, encoding="utf-8"), stderr=errors).start()
        fill_the_disk(room)

    process = commands.forked(module, words, cwd, prepare)
    process.join()
    printed = ""
    while reader.poll():
        printed += reader.recv()
    return process.exitcode, printed


@pytest.mark.parametrize("room", [100, 5000, 30_000], ids=["log", "weights", "checkpoint"])
def test_a_full_disk_keeps_the_last_checkpoint(room, unbroken, tmp_path):
    whole, folder = unbroken("train.dqn"), tmp_path / OUT
    with runs.stopped(0.5, runs.Crash):
        commands.run("train.dqn", commands.start_words("train.dqn"), tmp_path)
    before = (folder / CHECKPOINT).read_bytes()
    status, printed = run_with_room("train.dqn", ["--resume", str(OUT)], tmp_path, room)
    (line,) = printed.splitlines()
    assert status == 2 and f"File too large: '{OUT}" in line
    assert (folder / CHECKPOINT).read_bytes() == before
    assert commands.run("train.dqn", ["--resume", str(OUT)], tmp_path) == 0
    assert commands.results(folder) == whole.results


@pytest.mark.parametrize(
    ("module", "rooms"),
    [
        ("train.ga", [0, 1500]),
        ("train.svm", [2000]),
        ("train.sweep", [20_000]),
        ("eval.compare", [0, 3000, 60_000]),
        ("eval.ab", [3000]),
        ("eval.arena", [1000]),
        ("eval.ladder", [1000]),
    ],
)
def test_a_full_disk_gives_one_line_and_the_command_goes_on_later(module, rooms, unbroken, tmp_path):
    whole = unbroken(module)
    for room in rooms:
        status, printed = run_with_room(module, commands.words_to_go_on(module, tmp_path), tmp_path, room)
        (line,) = printed.splitlines()
        assert status == 2 and str(OUT) in line
    assert commands.run(module, commands.words_to_go_on(module, tmp_path), tmp_path) == whole.status
    assert commands.results(tmp_path / OUT) == whole.results


def test_a_league_that_fills_the_disk_keeps_its_games(unbroken, tmp_path):
    whole, words = unbroken("eval.arena"), ["--resume", str(OUT)]
    commands.run("eval.arena", [*commands.start_words("eval.arena"), "--seeds", "1"], tmp_path)
    status, printed = run_with_room("eval.arena", [*words, "--seeds", "1-3"], tmp_path, 5000)
    assert (status, len(printed.splitlines())) == (2, 1)
    assert commands.finished_work(tmp_path / OUT)[tmp_path / OUT / "league.sqlite"] == 6
    assert commands.run("eval.arena", [*words, "--seeds", "1-3"], tmp_path) == 0
    assert commands.results(tmp_path / OUT) == whole.results


def poison_a_weight(loop, value):
    loop.learner.network.head.bias.data[:] = value


def poison_the_rewards(loop, value):
    buffer = loop.collector.buffer
    add = buffer.add

    def poisoned(*args):
        add(*args)
        buffer.links["reward"] = value

    buffer.add = poisoned


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("value", [np.nan, np.inf])
@pytest.mark.parametrize("poison", [poison_a_weight, poison_the_rewards])
@pytest.mark.parametrize("trainer", runs.TRAINERS)
def test_diverged_training_stops_and_keeps_the_last_good_weights(trainer, poison, value, tmp_path):
    start_iteration, good = TrainingLoop.start_iteration, []

    def diverging(loop):
        if loop.progress >= 0.6 and not good:
            good.extend((tmp_path / name).read_bytes() for name in (store.BEST, store.LAST))
            poison(loop, value)
        return start_iteration(loop)

    with (
        mock.patch.object(TrainingLoop, "start_iteration", diverging),
        pytest.raises(InputError, match="diverged at step"),
    ):
        runs.train(trainer, tmp_path, checkpoint_seconds=0)
    assert good and (tmp_path / CHECKPOINT).exists()
    for name in store.BEST, store.LAST:
        assert all(np.isfinite(array).all() for array in store.load(tmp_path / name).arrays.values())


def test_runs_that_start_in_the_same_second_get_a_folder_each(unbroken, tmp_path, monkeypatch):
    whole, count = unbroken("train.ga"), 4
    monkeypatch.setattr(time, "strftime", lambda *_: "now")
    together = multiprocessing.get_context("fork").Barrier(count)
    words = commands.FLAGS["train.ga"].split()
    for process in [commands.forked("train.ga", words, tmp_path, together.wait) for _ in range(count)]:
        process.join()
        assert process.exitcode == 0
    made = sorted((tmp_path / "runs").iterdir())
    assert [folder.name for folder in made] == [f"ga-halite-solo-now{end}" for end in ("", "-2", "-3", "-4")]
    assert all(commands.results(folder) == whole.results for folder in made)


@pytest.mark.parametrize("module", ["train.dqn", "train.sweep", "eval.compare", "eval.arena"])
def test_a_folder_that_a_process_holds_is_refused_to_others(module, unbroken, tmp_path, capsys):
    unbroken(module)
    context = multiprocessing.get_context("fork")
    is_holding = context.Event()
    held = folders.held

    def hold_on(folder):
        holding = held(folder)
        holding.__enter__()
        is_holding.set()
        time.sleep(600)

    stopped = commands.forked(
        module, commands.start_words(module), tmp_path, partial(commands.die_at_change, 1, ["os.rename"])
    )
    stopped.join()
    words = commands.words_to_go_on(module, tmp_path)
    first = commands.forked(module, words, tmp_path, mock.patch.object(folders, "held", hold_on).start)
    try:
        assert "--resume" in words and is_holding.wait(300)
        capsys.readouterr()
        for again in words, commands.start_words(module):
            assert commands.run(module, again, tmp_path) == 2
            assert "in use" in capsys.readouterr().err
    finally:
        first.kill()
        first.join()


def test_a_folder_is_claimed_once_and_left_as_it_was_found(tmp_path):
    with folders.claim(tmp_path / "new", "label") as folder:
        with pytest.raises(InputError, match="already in use"), folders.claim(folder, "label"):
            pass
        assert folder.is_dir()
    with folders.claim(tmp_path, "label"):
        pass
    assert list(tmp_path.iterdir()) == []
    (file := tmp_path / "file").write_text("mine")
    for taken in tmp_path, file:
        with pytest.raises(InputError, match="already in use"), folders.claim(taken, "label"):
            pass
    assert list(tmp_path.iterdir()) == [file]
