"""What must hold in a new process: the same games with and without the compiler, and no torch."""

import hashlib
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np

import envs
from eval.conformance.play import legal

ROOT = Path(__file__).parents[2]
GOLDEN = Path(__file__).with_name("golden.json")


def trajectory_hash(name):
    """The boards as text, the masks, rewards and results of one short game and the start of the next."""
    batch, digest = envs.batch(name, seed=7, turns=40, shaping=0.5), hashlib.sha256()
    for _ in range(45):
        rows, closed, finished = batch.step(legal(batch.rows))
        columns = (rows.id, rows.mask, rows.reward, closed.reward, finished.scores, batch.seeds)
        digest.update(json.dumps([np.round(1.0 * column, 6).tolist() for column in columns]).encode())
        digest.update(batch.scenario.game.describe(batch.state, 0).partition("\n")[2].encode())
    return digest.hexdigest()[:16]


def hashes():
    return {
        name: trajectory_hash(name)
        for name, source in envs.registry.SOURCES.items()
        if source.startswith("envs.")
    }


def python(code, **environment):
    command = [sys.executable, "-c", code]
    return subprocess.check_output(command, cwd=ROOT, env=os.environ | environment, text=True).strip()


def test_trajectories_are_the_golden_ones():
    assert hashes() == json.loads(GOLDEN.read_text())


def test_trajectories_are_the_same_without_the_compiler():
    code = "from tests.conformance.test_process import hashes; print(hashes())"
    assert python(code, NUMBA_DISABLE_JIT="1") == str(hashes())


def test_importing_loads_no_numba_and_stepping_no_torch():
    code = """
import sys, envs, gymnasium as gym
print("numba" in sys.modules)
for name in [name for name in gym.registry if name.startswith("contestgym/")]:
    for env in gym.make(name), gym.make_vec(f"envs:{name}", 2):
        env.reset()
        env.step(env.action_space.sample())
print("torch" in sys.modules)
"""
    assert python(code).split() == ["False", "False"]
