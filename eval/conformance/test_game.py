"""Faults of a game's own code that no interface would show."""

import os
import subprocess
import sys

import envs
from eval import viewer
from eval.conformance.random_play import trajectory_hash
from eval.viewer import page


def test_the_games_are_the_same_without_the_compiler_which_checks_no_bounds(spec):
    code = f"""
import sys, {envs.scenario(spec).source.partition(":")[0]}
from eval.conformance.random_play import trajectory_hash
print(trajectory_hash(sys.argv[1]))
"""
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1", "PYTHONPATH": os.pathsep.join(sys.path)}
    done = subprocess.run([sys.executable, "-c", code, spec], env=environment, capture_output=True, text=True)
    assert done.stdout.strip() == trajectory_hash(spec), done.stderr


def test_a_game_by_the_default_bot_is_stored_played_again_and_shown(spec, tmp_path):
    replay = viewer.record(envs.scenario(spec), seed=1)
    replay.save(path := tmp_path / "game.cgr")
    assert viewer.Replay.load(path) == replay
    assert "<canvas" in page.of_game(viewer.Playback.of(replay, observe=True))
