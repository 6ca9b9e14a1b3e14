"""What must hold in a new process: the same games with and without the compiler, and no torch."""

import json
import os
import subprocess
import sys
from pathlib import Path

import envs
from eval.conformance.random_play import trajectory_hash
from tests import ROOT

GOLDEN = Path(__file__).with_name("golden.json")


def hashes():
    return {
        name: trajectory_hash(name, turns=40)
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
for name in envs.registry.names():
    for opponent in ["random", "rule", "ga"] if envs.scenario(name).seats > 1 else []:
        match = envs.batch(name, opponents=opponent)
        match.step(match.rows.mask.argmax(axis=1))
    envs.parallel_env(name).reset(), envs.aec_env(name).reset()
print("torch" in sys.modules)
"""
    assert python(code).split() == ["False", "False"]
