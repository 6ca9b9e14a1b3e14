"""Seed lists, the names of scenarios and agents, config files, sweeps' spaces and weights files."""

import json
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import get_type_hints

import pytest
import safetensors.numpy
from hypothesis import assume, example, given
from hypothesis import strategies as st

import envs
from agents import loading, store
from envs.core import seeds
from envs.core.settings import build
from envs.core.settings.options import Options
from eval.cli import config_file
from eval.cli.command import CommandLine
from eval.compare import CompareConfig
from tests.fuzz.engine import play_a_little, views
from tests.fuzz.mutation import (
    as_json,
    damaged,
    encoded,
    fuzzed,
    may_refuse,
    mostly,
    near_bounds,
    texts,
    trees,
)
from train.config import PPOConfig
from train.sweeps.space import SearchSpace

GAMES = envs.registry.names()
TOML = """# a run
env = "halite:players=4"
steps = 2_000_000
hidden = [256, 256]
learning-rate = 1.5e-3
follow_advice = false
out = '~/run'
[opponents]
new = "runs/a"
"""


@fuzzed(150)
@given(texts("3, 7,10-20,4294967290 - 4294967295"))
def test_a_changed_seed_list_is_distinct_seeds_or_is_refused(text):
    with may_refuse():
        listed = seeds.parse(text)
        assert 0 < len(set(listed.tolist())) == len(listed) <= seeds.MAX_SEEDS
        assert 0 <= listed.min() <= listed.max() <= seeds.LAST_SEED


@given(st.lists(st.integers(0, seeds.LAST_SEED), min_size=1, max_size=20, unique=True))
@fuzzed(20)
def test_listed_seeds_keep_their_order(listed):
    assert seeds.parse(", ".join(map(str, listed))).tolist() == listed


@st.composite
def settings_of(draw, *kinds):
    """Text for some settings of these dataclasses, mostly at their bounds."""
    hints = {name: hint for kind in kinds for name, hint in get_type_hints(kind, include_extras=True).items()}
    names = draw(st.lists(st.sampled_from(list(hints)), max_size=4, unique=True))
    return ",".join(f"{name}={draw(near_bounds(hints[name]))}" for name in names)


@pytest.mark.parametrize("game", GAMES)
@fuzzed(25)
@given(data=st.data())
def test_a_scenario_with_any_settings_is_played_or_refused(game, data):
    rules = envs.scenario(game).game
    view, settings = data.draw(views(game)), data.draw(settings_of(rules.config))
    with may_refuse():
        scenario = envs.scenario(f"{game}:{settings},{data.draw(settings_of(Options))}", view=view)
        assert envs.scenario(scenario.spec) == scenario
        play_a_little(scenario)


@pytest.mark.parametrize("game", GAMES)
@fuzzed(15)
@given(data=st.data())
def test_the_baseline_with_any_settings_plays_or_is_refused(game, data):
    scenario = envs.scenario(game)
    own = data.draw(settings_of(loading.load("rule", scenario).Parameters))
    with may_refuse():
        scenario = envs.scenario(f"{game}:{data.draw(settings_of(scenario.game.config))}")
        play_a_little(scenario, loading.load(f"rule:{own}", scenario))


@fuzzed(150)
@example("halite-solo:map=a", "x" * 5000)
@example("halite-solo:map=a\0", "~\0")
@example("halite-solo:turns=\ud800", "\ud800")
@given(texts("halite-solo: turns=200,reward=interval,gamma=.5,map=a"), texts("rule: return_at=900,late=.8"))
def test_changed_names_are_resolved_or_refused(spec, agent):
    scenario = envs.scenario("halite-solo")
    assume(not loading.needs_consent(agent, scenario))
    with may_refuse():
        envs.scenario(spec.replace(",map=a", ""))
    with may_refuse():
        envs.scenario(spec.replace("halite-solo", "ants"))
    with may_refuse():
        loading.load(agent, scenario)


def run_file():
    return {"format": 1, "trainer": "ppo", "config": json.loads(json.dumps(asdict(PPOConfig())))}


@fuzzed(200)
@example(b"steps = 0x" + b"f" * 5000)
@example(b'{"format":1,"trainer":"ppo","config":{"steps":' + b"[" * 800 + b"]" * 800 + b"}}")
@given(texts(TOML, "a.b = [[1], {c = 1979-05-27}]\n").map(encoded) | trees(run_file()).map(as_json))
def test_a_changed_config_file_is_read_or_refused(content):
    Path("config").write_bytes(content)
    with may_refuse():
        config = build(PPOConfig, config_file.read(Path("config"), PPOConfig, "train.ppo").values)
        config_file.code_named(vars(config).values())


@fuzzed(30)
@given(
    texts('env = "ants"\nagents = ["rule", "ga"]\nseeds = [3, "7-9"]\n'),
    st.just("--seeds=1") | texts("--batch-size=7 --no-games"),
)
def test_changed_flags_over_a_changed_file_are_read_or_refused(text, flags):
    Path("config").write_bytes(encoded(text))
    with may_refuse():
        CommandLine(CompareConfig, "eval.compare", None, ["--config", "config", *flags.split(" ")]).parse()


@fuzzed(150)
@given(
    texts("learning_rate=2e-4..1e-2:log\nhidden=64,128 128\nepochs=1..8"),
    mostly(st.just("gamma=0.9"), texts("gamma=0.9")),
)
def test_a_changed_search_space_is_read_or_refused(search, held):
    with may_refuse():
        space = SearchSpace(PPOConfig, search.split("\n"), [held], is_default=False)
        for values in space.extremes():
            space.settings(space.rounded(values))


@cache
def weights(game, name):
    """Files with another header, or with another shape or type of one array."""
    path = loading.built_in(envs.scenario(game))[name]
    stored = vars(store.load(path)).copy()
    arrays, header = stored.pop("arrays"), {"format": store.FORMAT} | stored

    def saved(header=header, **changed):
        return safetensors.numpy.save(arrays | changed, {"contestgym": json.dumps(header)})

    def others(array):
        return st.sampled_from([array[1:], array[None], -array, array * 0, array.astype("i8"), array != 0])

    changed_arrays = [
        others(array).map(lambda new, key=key: saved(**{key: new})) for key, array in arrays.items()
    ]
    whole = path.read_bytes()
    cut = damaged(whole[:2000]).map(lambda head: head + whole[2000:])
    headers = trees(header).map(saved)
    return mostly(headers, cut, *changed_arrays)


@pytest.mark.parametrize(
    ("game", "name"), [("halite-solo", "ga"), ("halite-solo", "svm"), ("halite-solo", "dqn")]
)
@fuzzed(50)
@given(data=st.data())
def test_a_changed_weights_file_plays_or_is_refused(game, name, data):
    Path("agent.safetensors").write_bytes(data.draw(weights(game, name)))
    scenario = envs.scenario(game, turns=8)
    with may_refuse():
        play_a_little(scenario, loading.load("agent.safetensors", scenario))


def test_a_network_whose_header_lacks_a_setting_is_refused():
    store.save(Path("agent.safetensors"), store.Stored("network", "halite-solo", {}))
    with pytest.raises(envs.InputError, match="the setting design is missing"):
        loading.load("agent.safetensors", envs.scenario("halite-solo"))
