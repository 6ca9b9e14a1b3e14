import os
import shutil
import sys
import types

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

import envs
from agents import loading, store
from eval.comparison import Comparison, Entry
from eval.games.agent_specs import Origin


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    if not chromium:
        pytest.skip("these tests need chromium on PATH, or its path in CHROMIUM")
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(
            executable_path=chromium, args=["--disable-gpu", "--disable-quic"]
        )
        yield launched
        launched.close()


@pytest.fixture
def scenario():
    return envs.scenario("halite-solo:turns=100")


@pytest.fixture
def made_up():
    """Build a comparison from each entry's scores: seeds, runs x seeds, or runs x seeds x seats."""

    def build(scores, first_seed=1):
        entries = []
        for name, values in scores.items():
            array = np.atleast_3d(values)
            origins = tuple(Origin(f"run-{run}" if len(array) > 1 else name, {}) for run in range(len(array)))
            ranks = np.where(array > 0, 1, array.shape[2])
            entries.append(Entry(name, origins, array, ranks, ranks == 1))
        _, seeds, seats = entries[0].scores.shape
        scenario = envs.scenario("halite-solo")
        vars(scenario)["seats"] = seats
        measures = np.random.default_rng(0).uniform(100, 300, seeds)
        return Comparison(scenario, first_seed + np.arange(seeds), tuple(entries), measures)

    return build


@pytest.fixture
def save_run(tmp_path, monkeypatch):
    """Write run directories whose agent is `rule` with stored settings."""

    def from_stored(scenario, stored):
        return loading.load(f"rule:return_at={stored.settings['return_at']}", scenario)

    monkeypatch.setitem(sys.modules, "stored_rule", types.SimpleNamespace(from_stored=from_stored))
    monkeypatch.setitem(loading.KINDS, "stored-rule", "stored_rule")

    def save(name, return_at):
        (folder := tmp_path / name).mkdir()
        stored = store.Stored("stored-rule", "halite-solo", {"return_at": return_at}, f"make <{return_at}>")
        store.save(folder / store.BEST, stored)
        return folder

    return save
