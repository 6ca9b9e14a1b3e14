import runpy
import shlex
import sys

import pytest

import envs
from tests.envs import toy

SPECS = [f"{name}:turns=24" for name in envs.registry.names()] + ["toy:turns=24,players=3,in_turn=true"]


@pytest.fixture(autouse=True)
def toy_game():
    with toy.registered():
        yield


@pytest.fixture(params=SPECS)
def scenario(request):
    return envs.scenario(request.param)


@pytest.fixture
def watch(tmp_path, monkeypatch):
    """Run the command in an empty folder, on a machine without a browser."""
    monkeypatch.chdir(tmp_path)
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("webbrowser.open", lambda url: run.opened.append(url))

    def run(flags):
        monkeypatch.setattr(sys, "argv", ["watch", *shlex.split(flags)])
        monkeypatch.delitem(sys.modules, "eval.watch", raising=False)
        runpy.run_module("eval.watch", run_name="__main__", alter_sys=True)

    run.opened = []
    return run
