"""Whatever names a file or a folder takes any `os.PathLike`."""

import shutil
from pathlib import Path

import pytest

import agents
import envs
from agents import loading, store
from envs.core.match.opponents import load_opponents
from envs.core.settings import validated
from envs.core.terms import Terms
from envs.vindinium import boards
from eval import comparison, league_file, report, trial
from eval.viewer import Replay, record
from train.config import PPOConfig

SOLO = envs.scenario("halite-solo:turns=5")


class Place:
    """It has none of a `Path`'s methods, and its `str` is no path."""

    def __init__(self, path):
        self._path = str(path)

    def __fspath__(self):
        return self._path


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("kind", [Path, Place])
def test_a_setting_takes_a_path(kind):
    Path("my.map").write_text(boards.to_text(boards.parse("@1[]$-@4\n        \n        \n@2[]$-@3")))
    assert envs.scenario("vindinium", map=kind("my.map")).spec == "vindinium:map=my.map"
    config = validated(PPOConfig(out=kind("out"), init=kind("run"), opponents=(kind("run"),)))
    assert (config.out, config.init, config.opponents) == (Path("out"), "run", ("run",))
    assert validated(Terms(maps=kind("maps"))).maps == Path("maps")


@pytest.mark.parametrize("kind", [Path, Place])
def test_a_path_names_the_file_even_if_a_built_in_has_its_name(kind):
    halite = envs.scenario("halite")
    shutil.copy(loading.built_in(halite)["ga"], "rule")
    tuned = agents.load("ga", halite).settings
    assert agents.load(kind("rule"), halite).settings == tuned != agents.load("rule", halite).settings
    assert load_opponents(kind("rule"), halite)[0].settings == tuned


def test_what_reads_or_writes_a_file_takes_a_path():
    store.save(weights := Place("mine"), store.load(Place(loading.built_in(SOLO)["ga"])))
    result = comparison.compare(SOLO, [weights], [1, 2])
    assert result.entries[0].origins[0].sha256 == store.sha256(weights)
    assert report.write(result, Place("report")).is_file()
    assert trial.run(SOLO, weights, "rule", [1, 2])
    record(SOLO, [weights], 1).save(Place("game.cgr"))
    assert Replay.load(Place("game.cgr")).agents == ["./mine"]
    assert envs.scenario("halite").game.replays.files(Place("game.cgr")) == [Path("game.cgr")]
    with (
        pytest.raises(envs.InputError, match=r"^report holds no league"),
        league_file.opened(Place("report")),
    ):
        pass
