import json

import pytest

from envs import InputError
from eval.bench import BenchConfig, main


def test_every_interface_is_timed_with_its_own_observation_size(tmp_path, capsys):
    main(BenchConfig("halite-solo:turns=20,view=compact", games=4, repeats=1, json=tmp_path / "speed.json"))
    timings = json.loads((tmp_path / "speed.json").read_text())["timings"]
    assert [(row["interface"], row["games"], row["row_bytes"]) for row in timings] == [
        ("batch", 4, 0),
        ("batch", 4, 96),
        ("make_vec", 4, 384),
        ("SB3", 4, 384),
        ("gym.make", 1, 384),
    ]
    assert "make_vec" in capsys.readouterr().out


def test_fleets_replay_games_in_which_ships_sail(tmp_path):
    main(BenchConfig("halite:view=compact", games=1, repeats=1, json=tmp_path / "speed.json"))
    for row in json.loads((tmp_path / "speed.json").read_text())["timings"]:
        assert row["steps_per_second"] / row["turns_per_second"] > 20  # units a turn


def test_an_existing_file_is_not_overwritten(tmp_path):
    (tmp_path / "speed.json").write_text("mine")
    with pytest.raises(InputError, match="must be a new file"):
        main(BenchConfig(json=tmp_path / "speed.json"))
    assert (tmp_path / "speed.json").read_text() == "mine"
