"""A script with worker processes ends, and takes them along, however it is stopped."""

import os
import signal
import subprocess
import sys
from contextlib import suppress

import pytest

from tests import ROOT

SCRIPT = """
import time, gymnasium as gym, envs
batch = envs.batch(games=4000, threads=2)
for _ in range(3):  # the thread pool is up when the workers are forked
    batch.step([4] * 4000)
{make}
env.reset()
env.step([4, 4])
print("playing", flush=True)
time.sleep({pause})  # Ctrl-C inside a step can leave Gymnasium waiting for a worker's last message
env.step([4, {last}])
"""
MAKERS = {
    "gymnasium": "env = gym.make_vec('contestgym/HaliteSolo-v0', 2, vectorization_mode='async')",
    "spawn": "env = gym.make_vec('contestgym/HaliteSolo-v0', 2, 'async', {'context': 'spawn'})",
    "sb3": "from stable_baselines3.common.vec_env import SubprocVecEnv\n"
    "env = SubprocVecEnv([lambda: gym.make('envs:contestgym/HaliteSolo-v0')] * 2)",
}


@pytest.mark.parametrize("library", MAKERS)
@pytest.mark.parametrize("cause", ["", "KeyboardInterrupt", "action 9 is not from 0 to 4"])
def test_no_worker_outlives_its_script(library, cause):
    by_ctrl_c = cause == "KeyboardInterrupt"
    code = SCRIPT.format(make=MAKERS[library], pause=600 if by_ctrl_c else 0, last=9 if cause else 4)
    with subprocess.Popen(
        [sys.executable, "-c", code],
        cwd=ROOT,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # background jobs ignore it
    ) as script:
        try:
            assert script.stdout.readline() == "playing\n"
            if by_ctrl_c:
                os.killpg(script.pid, signal.SIGINT)
            errors = script.communicate(timeout=60)[1]  # the pipes stay open while any worker lives
        finally:
            with suppress(ProcessLookupError):
                os.killpg(script.pid, signal.SIGKILL)
    assert bool(script.returncode) == bool(cause)
    assert cause in errors
