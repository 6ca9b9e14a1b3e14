"""No turn is given away to the compiler."""

import io
import shlex
import subprocess
import sys
import threading
from contextlib import closing

import pytest

import envs
from agents.random import RandomAgent
from envs.core.errors import InputError
from envs.core.kernel import Compiled
from envs.core.wire import Limits
from eval.remote import stdio


def first_messages(spec):
    batch = envs.batch(spec, seed=1, threads=1)
    host = batch.scenario.game.wire.host(batch.scenario.config, 0, 0, 1)
    return "".join([*host.openings(batch.state), host.prompt(batch.state)])


def command(*flags, text=""):
    words = [sys.executable, "-m", "eval.play", *flags]
    return subprocess.run(words, input=text, capture_output=True, text=True)


def test_without_time_to_compile_it_answers_nothing_and_names_the_command(tmp_path, monkeypatch):
    text = first_messages("ants:players=4")
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    cold = command("--env", "ants", "--agent", "random", "--patience", "0.01", text=text)
    assert (cold.returncode, cold.stdout) == (2, "")
    named = shlex.split(cold.stderr.splitlines()[-1].partition("First run: python -m eval.play ")[2])
    assert command(*named).stdout == "random is compiled for ants.\n"

    compiled = set(tmp_path.rglob("*.nbc"))
    warm = command("--env", "ants", "--agent", "random", "--patience", "1000", text=text)
    assert (warm.returncode, warm.stderr) == (0, "") and warm.stdout.startswith("go\no ")
    assert compiled and set(tmp_path.rglob("*.nbc")) == compiled


class NeverCompiled(RandomAgent):
    """The game's code is on disk, and its own is not."""

    def act(self, sight, rows):
        exec("def typed_in(): pass", own := {"__name__": __name__})
        Compiled(own["typed_in"])()
        threading.Event().wait()


def test_an_agent_whose_own_code_is_not_compiled_is_stopped_too(tmp_path, monkeypatch):
    scenario = envs.scenario("halite-solo")
    with closing(stdio.Bot(scenario, "random")) as bot:
        bot.prepare()
    monkeypatch.setitem(sys.modules, "never", sys.modules[__name__])
    monkeypatch.setattr("envs.halite.client.Client.limits", Limits(5, 1000))
    (tmp_path / "input").write_text(first_messages(scenario.spec))
    with (
        (tmp_path / "input").open("rb") as reader,
        closing(stdio.Bot(scenario, "never:NeverCompiled")) as bot,
        pytest.raises(InputError, match=r"NeverCompiled --compile$"),
    ):
        bot.play_game(reader, answers := io.BytesIO())
    assert not answers.getvalue()


@pytest.mark.parametrize("flags", [["--env", "snake"], ["--games", "2"]])
def test_compiling_ahead_is_refused_with_flags_that_it_would_ignore(flags):
    refused = command("--compile", *flags)
    assert refused.returncode == 2 and "--compile" in refused.stderr
