import gzip
import json
import re
from functools import cache
from pathlib import Path
from pkgutil import resolve_name

import msgspec
import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

import envs
from agents import loading
from envs.core.observer import Observer
from envs.core.settings import files
from eval.viewer import Playback, Replay, official_replays, page, record
from tests.fuzz.mutation import as_json, damaged, encoded, fuzzed, may_refuse, mostly, texts, trees
from tests.fuzz.test_maps import SAMPLES

LOG = Path(__file__).parents[1] / "parity" / "sample" / "agario" / "protocol" / "opening.log.gz"
SHORT = {
    "halite-solo": "halite-solo:turns=6,width=8,height=8",
    "halite": "halite:turns=6",
    "ants": "ants:turns=6,map=map",
    "vindinium": "vindinium:turns=9,map=map",
    "snake": "snake:turns=6,width=9,height=8,walls=2,balance=14",
    "agario": "agario:turns=3",
}
ORIGINALS = ["halite", "ants", "vindinium", "agario"]


@cache
def ours(game):
    if game in SAMPLES:
        Path("map").write_text(SAMPLES[game])
    return record(envs.scenario(SHORT[game]), ["random"])


@cache
def original(game):
    """A short game in the contest's format."""
    if game == "agario":
        return re.sub(r"G\d+", "G4", gzip.decompress(LOG.read_bytes()).decode().partition("T5\n")[0], count=1)
    replay = ours(game)
    scenario = replay.scenario
    Path("game").write_bytes(
        scenario.game.export.write(scenario.config, 1, replay.names, Playback.of(replay).states())
    )
    return files.read_text(Path("game"), "replay", 2**20)


@cache
def mutants(game):
    text = original(game)
    if game == "agario":
        changed = texts(text, gzip.decompress(LOG.read_bytes()).decode()).map(encoded)
    elif game == "vindinium":
        events = [json.loads(line.removeprefix("data:")) for line in text.splitlines() if line]
        changed = (trees(events) | trees(events[-1]).map(lambda last: [last])).map(as_events)
    else:
        changed = trees(json.loads(text)).map(as_json)
    return mostly(changed, damaged(text.encode()), damaged(zstandard.compress(text.encode())))


@cache
def our_mutants(game):
    tree = msgspec.msgpack.decode(msgspec.msgpack.encode(ours(game)))
    return trees(tree).filter(lambda tree: "\\ud800" not in repr(tree)).map(msgspec.msgpack.encode)


def as_events(events):
    return b"".join(b"data: " + as_json(event) + b"\n\n" for event in events)


def use(game, content):
    """Do what the viewer and the cloning of a replay do."""
    Path("game").write_bytes(content)
    scenario, recording = official_replays.read(Path("game"), game)
    page.of_recording(scenario, recording)
    observer, labels = Observer(scenario), resolve_name(loading.scenario_entry("LABELS", scenario))
    for turn in recording.turns():
        labels(turn, observer.rows(turn.sight, follows=True))


@pytest.mark.parametrize("game", ORIGINALS)
def test_the_samples_are_good(game):
    use(game, original(game).encode())


@pytest.mark.parametrize("game", ORIGINALS)
@fuzzed(60)
@given(data=st.data())
def test_a_changed_replay_of_a_contest_is_shown_or_refused(game, data):
    content = data.draw(mutants(game))
    with may_refuse():
        use(game, content)


@pytest.mark.parametrize("game", SHORT)
@fuzzed(40)
@given(data=st.data())
def test_a_changed_replay_of_ours_is_loaded_or_refused(game, data):
    changed = our_mutants(game).map(zstandard.compress)
    Path("game.cgr").write_bytes(data.draw(mostly(changed, changed.flatmap(damaged))))
    with may_refuse():
        Replay.load("game.cgr")
