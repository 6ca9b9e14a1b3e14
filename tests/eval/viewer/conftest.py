import runpy
import shlex
import sys
from functools import cache

import pytest

import envs
from tests.envs import toy
from tests.eval.viewer.tabs import Tab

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


@pytest.fixture(scope="module")
def tabs(browser, tmp_path_factory):
    """Return the one tab of the browser that has these settings."""

    @cache
    def tab_of(width, height, **settings):
        opened = browser.new_page(viewport={"width": width, "height": height}, **settings)
        return Tab(opened, tmp_path_factory.mktemp("pages"))

    return tab_of


def without_problems(tab):
    tab.problems.clear()
    yield tab
    assert tab.problems == []


@pytest.fixture
def tab(tabs):
    yield from without_problems(tabs(1280, 720))


@pytest.fixture
def phone(tabs):
    yield from without_problems(tabs(390, 844, is_mobile=True, has_touch=True))
