import json

import pytest
import zstandard

import agents
import envs
from envs.halite import export
from envs.halite.replay import read, read_json
from tests import ROOT

OFFICIAL = sorted((ROOT / "tests/parity/sample/halite/replays").glob("*.hlt"))


def unordered(value):
    """The engine lists cells, ships and dropoffs in the order of hash tables."""
    if isinstance(value, dict):
        return {key: unordered(item) for key, item in sorted(value.items())}
    return sorted(map(unordered, value), key=str) if isinstance(value, list) else value


@pytest.mark.parametrize("path", OFFICIAL, ids=lambda path: path.name)
def test_an_official_game_is_written_as_the_official_engine_wrote_it(path, tmp_path):
    replay, official, again = read(path), json.loads(read_json(path)), tmp_path / "again.hlt"
    again.write_bytes(
        export.write(replay.config, official["map_generator_seed"], replay.names, replay.states())
    )
    ours = json.loads(zstandard.decompress(again.read_bytes()))
    for frame, theirs in zip(ours.pop("full_frames"), official.pop("full_frames"), strict=True):
        assert frame.pop("moves").keys() == theirs.pop("moves").keys()  # ours are the moves that were made
        assert unordered(frame) == unordered(theirs)
    official["game_statistics"]["execution_time"] = 0
    assert ours["production_map"] == official["production_map"]
    assert unordered(ours) == unordered(official)
    assert len(list(read(again).turns())) == official["game_statistics"]["number_turns"] - 1


@pytest.mark.parametrize(("spec", "name", "start"), [("halite-solo", "rule", 4000), ("halite", "random", 0)])
def test_our_own_game_plays_again_from_its_file(spec, name, start, tmp_path):
    scenario = envs.scenario(spec, turns=60)
    batch, agent = envs.batch(scenario.spec, games=1, seed=5, autoreset=False), agents.load(name, scenario)

    def states():
        agent.start(1)
        yield batch.state
        while batch.live[0]:
            batch.step(agent.act(batch.sight, batch.rows))
            yield batch.state

    path, names = tmp_path / "game.hlt", ["<b>", "é"][: scenario.seats]
    path.write_bytes(scenario.game.export.write(scenario.config, 5, names, states()))
    replay = read(path)
    assert (replay.names, replay.scores) == (names, (batch.finished.scores[0] + start).tolist())
    assert len(list(replay.turns())) == batch.finished.turns[0]
