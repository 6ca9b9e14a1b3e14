"""`kill -9` each long command, and go on as a user would. `--kills 20` is the whole drill."""

import itertools
import os
import random
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import psutil
import pytest

from eval.cli.resuming import JOURNAL
from tests.faults import commands
from tests.faults.commands import OUT


def has_ended(module, folder):
    """These commands remove their journal when all is written, and then there is nothing to resume."""
    is_journaled = module in ("eval.compare", "eval.ab", "eval.ladder")
    return is_journaled and any(folder.glob("*.json")) and not (folder / JOURNAL).exists()


@pytest.mark.parametrize("module", commands.FLAGS)
def test_a_killed_command_loses_nothing_and_ends_like_an_unbroken_one(module, unbroken, tmp_path, request):
    whole, rng = unbroken(module), random.Random(module)
    left, longest = request.config.getoption("--kills"), whole.seconds / 4
    for cwd in (tmp_path / str(number) for number in itertools.count()):
        done = {}
        while not has_ended(module, cwd / OUT):
            is_timed = left % 2 == 1
            change = int(2 ** rng.uniform(1, 7))
            prepare = partial(commands.die_at_change, change) if left and not is_timed else lambda: None
            started = time.monotonic()
            process = commands.forked(module, commands.words_to_go_on(module, cwd), cwd, prepare)
            process.join(rng.uniform(0, longest) if is_timed else None)
            process.kill()
            process.join()
            if process.exitcode != -signal.SIGKILL:
                assert process.exitcode == whole.status
                longest = min(longest, time.monotonic() - started) if is_timed else longest
                break
            left, before, done = left - 1, done, commands.finished_work(cwd / OUT)
            if not has_ended(module, cwd / OUT):
                assert not {path for path in before if done.get(path, -1) < before[path]}
        (cwd / OUT / ".lock").unlink(missing_ok=True)
        assert commands.results(cwd / OUT) == whole.results
        if not left:
            break


def test_workers_die_with_their_command_and_its_games_are_kept(unbroken, tmp_path):
    module, folder = "eval.compare", tmp_path / OUT
    whole, words = unbroken(module), [sys.executable, "-m", module, *commands.start_words(module)]
    env = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    with subprocess.Popen([*words, "--jobs", "2"], cwd=tmp_path, env=env, stdout=subprocess.PIPE) as process:
        while process.poll() is None and not any(commands.finished_work(folder).values()):
            time.sleep(0.01)
        workers = psutil.Process(process.pid).children(recursive=True)
        process.kill()
        process.communicate(timeout=300)  # the workers hold this pipe for as long as they live
    assert len(workers) >= 2 and any(commands.finished_work(folder).values())
    assert commands.run(module, ["--resume", str(OUT), "--batch-size", "7"], tmp_path) == 0
    assert commands.results(folder) == whole.results
