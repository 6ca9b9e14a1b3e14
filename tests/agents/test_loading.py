import sys

import pytest

import agents
import envs
from agents import store

SOLO = envs.scenario("halite-solo")
OWN = """
class Idle:
    options = {}
    def __init__(self, scenario): self.scenario = scenario
    def start(self, games): pass
    def act(self, sight, rows): return [4] * len(rows)

ready, locked = Idle(["memory"]), Idle(__import__("threading").Lock())
number = 3
"""


@pytest.fixture
def own_module(tmp_path, monkeypatch):
    (tmp_path / "own_agents.py").write_text(OWN)
    monkeypatch.syspath_prepend(tmp_path)
    yield
    sys.modules.pop("own_agents", None)


def saved(folder, kind="bot", scenario="halite-solo", **settings):
    settings = {"bot": "rule", "parameters": {"mine_at": 7}} | settings
    store.save(folder / store.BEST, store.Stored(kind, scenario, settings))
    return str(folder)


def test_a_built_in_takes_settings_after_its_name():
    settings = agents.load("rule: return_at=800, late=0.5", SOLO).settings
    assert (settings.return_at, settings.late, settings.mine_at) == (800, 0.5, 100)


def test_a_run_directory_and_its_file_load_as_the_stored_bot(tmp_path):
    for name in (saved(tmp_path), str(tmp_path / store.BEST)):
        assert agents.load(name, SOLO).settings == agents.load("rule:mine_at=7", SOLO).settings


def test_an_imported_class_gets_the_scenario_and_an_instance_is_copied(own_module):
    assert agents.load("own_agents:Idle", SOLO).scenario is SOLO
    one, other = (agents.load("own_agents:ready", SOLO) for _ in range(2))
    assert one.scenario == other.scenario == ["memory"] and one.scenario is not other.scenario


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("own_agents:locked", "cannot be copied: name a function"),
        ("own_agents:Idle:depth=2", "own_agents:Idle takes no settings"),
        ("runs/dqn-*", "as LABEL=PATTERN"),
        ("rulle", "did you mean 'rule'"),
        ("", "unknown halite-solo agent"),
        ("rule:mine=3", "did you mean 'mine_at'"),
        ("rule:late=2", "from 0 to 1"),
        ("rule:late=nan", "from 0 to 1"),
        ("rule:late", "expected key=value"),
        ("ga:full=much", "full='much'"),
        ("no/such/run", "no such run directory"),
        ("own_agents:Missing", "cannot load"),
        ("own_agents:number", "is no agent"),
    ],
)
def test_a_bad_name_is_refused_with_the_cause(own_module, name, cause):
    with pytest.raises(envs.InputError, match=cause):
        agents.load(name, SOLO)


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        ({"scenario": "chess"}, "made for the scenario 'chess'"),
        ({"kind": "own_agents:Idle"}, "unknown kind of agent"),
        ({"bot": "own_agents:Idle"}, "unknown halite-solo bot"),
        ({"bot": "ga"}, "unknown halite-solo bot"),
        ({"parameters": [1]}, "damaged"),
        ({"parameters": {"mine_at": -1}}, "mine_at=-1"),
    ],
)
def test_a_file_that_does_not_fit_is_refused_and_imports_nothing(own_module, tmp_path, header, cause):
    with pytest.raises(envs.InputError, match=cause):
        agents.load(saved(tmp_path, **header), SOLO)
    assert "own_agents" not in sys.modules


class Unmade:
    """Has no constructor."""


def test_a_class_that_takes_no_scenario_is_refused_in_one_line(monkeypatch):
    monkeypatch.setattr(agents, "Unmade", Unmade, raising=False)
    with pytest.raises(envs.InputError, match="'agents:Unmade' must take the scenario as its one argument"):
        agents.load("agents:Unmade", envs.scenario("halite-solo"))


@pytest.mark.parametrize("spec", ["halite-solo", "halite", "ants", "vindinium", "snake", "agario"])
def test_a_built_in_bot_that_was_not_started_says_so(spec):
    batch = envs.batch(spec, seed=1)
    with pytest.raises(envs.InputError, match=r"call the bot's start\(\) before act\(\)"):
        agents.load("rule", batch.scenario).act(batch.sight, batch.rows)
