"""A tiny form of every long command, and ways to run one in a process that may die."""

import itertools
import json
import multiprocessing
import os
import runpy
import signal
import sqlite3
import sys
from contextlib import chdir, closing
from importlib.util import find_spec
from pathlib import Path
from unittest import mock

from agents import store
from eval import league_file
from eval.cli.resuming import JOURNAL
from eval.games import journal
from eval.league import cpu_times
from tests.train import runs
from train.evolution import tuning
from train.runs import checkpoint
from train.runs.progress import PROGRESS

OUT = Path("runs/out")

_SOLO = "--env halite-solo:turns=30"
_NETWORK = f"{_SOLO} --games 16 --steps 3200 --hidden 8 --batch-size 64 --validations 4 --validation-games 4"
_NETWORK += " --checkpoint-seconds 0 --final-games 0"
_GAMES = "--env halite:turns=100 --batch-size 2 --threads 1"
FLAGS = {
    "train.dqn": f"{_NETWORK} --learning-starts 100 --buffer-size 1000",
    "train.ppo": f"{_NETWORK} --rollout 64 --final-games 4",
    "train.imitate": f"{_NETWORK} --rollout 64 --teacher genetic",
    "train.ga": f"{_SOLO} --population 4 --generations 20 --validate-every 2 --validation-games 4"
    " --final-games 0",
    "train.svm": f"{_SOLO} --games 10 --rows 100 --validation-games 4 --final-games 0",
    "train.sweep": f"{_SOLO} --search gamma=0.5..0.9 --trials 3 --runs 2 --together 2 --validation-games 4"
    " --set steps=256 games=16 rollout=64 hidden=8 validations=2 validation_games=4 checkpoint_seconds=0",
    "train.paper": f"{_SOLO} --quick --runs 2 --final-games 4",
    "train.suite": f"{_SOLO} --quick --runs 2 --final-games 3",
    "eval.compare": f"{_SOLO} --agents random rule ga --seeds 1-200 --batch-size 4 --threads 1 --no-games",
    "eval.ab": f"rule rule:late=0.8 {_SOLO} --margin 0 --seeds 1-300 --batch-size 4 --threads 1",
    "eval.arena": f"{_GAMES} --agents random rule ga --maps 32x32 --seeds 1-3",
    "eval.ladder": f"{_GAMES} --agents random rule ga --seeds 1-5",
}


def run(module, words, cwd):
    """Run a command in this process and in the folder `cwd`, and return its exit status."""
    cwd.mkdir(exist_ok=True)
    with mock.patch.object(sys, "argv", [module, *words]), chdir(cwd):
        try:
            runpy.run_path(find_spec(module).origin, run_name="__main__")
        except SystemExit as stop:
            return stop.code
    return 0


def start_words(module):
    return [*FLAGS[module].split(), "--out", str(OUT)]


def words_to_go_on(module, cwd):
    """What the manual says: --resume, or the same command if the folder has no file yet."""
    has_begun = any((cwd / OUT).glob("[!.]*"))
    return ["--resume", str(OUT)] if has_begun else start_words(module)


def forked(module, words, cwd, prepare=lambda: None):
    """Start a command in a copy of this process, which has imported and compiled it before."""

    def main():
        prepare()
        os._exit(run(module, words, cwd))

    process = multiprocessing.get_context("fork").Process(target=main)
    process.start()
    return process


def die_at_change(number, kinds=("open", "os.rename", "os.remove", "os.mkdir")):
    """Random times seldom fall between two changes to the folder, where most can go wrong."""
    changes = itertools.count()

    def watch(event, args):
        is_change = event in kinds and (event != "open" or args[2] & (os.O_WRONLY | os.O_RDWR))
        if is_change and str(OUT) in str(args[0]) and next(changes) == number:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(watch)


def finished_work(folder):
    """Open every file, and count by file what is done."""
    done = {}
    for path in folder.rglob("[!.]*"):
        if path.suffix == ".json":
            saved = json.loads(path.read_text())
            scores = sum(len(trial["scores"]) for trial in saved.get("trials", ()))
            done[path] = saved["generation"] if path.name == tuning.CHECKPOINT else scores
        elif path.name == checkpoint.CHECKPOINT:
            done[path.parent] = int(checkpoint.load(path)["collector/steps"][0])
        elif path.name in (store.BEST, store.LAST):
            done[path], steps = 0, store.load(path).settings.get("steps", 0)
            if path.name == store.LAST and not path.with_name(checkpoint.CHECKPOINT).exists():
                done[path.parent] = steps
        elif path.name == league_file.NAME:
            with closing(sqlite3.connect(path)) as database:
                done[path] = database.execute("SELECT count(*) FROM games").fetchone()[0]
        elif path.name == JOURNAL:
            kept = journal.Journal(path).lines
            games = [(name, game) for name in kept for line in kept[name] for game in line.games]
            assert len(set(games)) == len(games)
            done[path] = len(games)
    return done


def results(folder):
    """Every file's content. Of the logs, which hold times, the curves."""
    found = {}
    for path in filter(Path.is_file, folder.rglob("*")):
        name = path.relative_to(folder)
        if "tfevents" in path.name:
            log = runs.events(path.parent)
            tags = [tag for tag in log.Tags()["scalars"] if tag.startswith("score/")]
            found[name.parent] = {tag: [(one.step, one.value) for one in log.Scalars(tag)] for tag in tags}
        elif path.name == PROGRESS:
            found[name] = runs.scores(path.parent)
        elif path.name != cpu_times.FILE:
            found[name] = finished_work(folder)[path] if path.name == league_file.NAME else path.read_bytes()
    return found
