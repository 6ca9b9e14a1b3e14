import gzip
from pathlib import Path

import pytest
import zstandard

import envs
from envs.core.settings.files import read_text


def test_a_path_may_begin_at_the_home_folder(tmp_path, monkeypatch):
    """A shell leaves the tilde of `--env ants:map=~/my.map` as it is."""
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "my.map").write_text("rows 9\n")
    assert read_text(Path("~/my.map"), "map", 100) == "rows 9\n"


@pytest.mark.parametrize("compress", [gzip.compress, zstandard.compress])
def test_compressed_files_that_were_joined_are_read_whole(compress, tmp_path):
    parts = [" ".join(map(str, range(count))) for count in (3, 0, 5000, 1)]
    (path := tmp_path / "joined").write_bytes(joined := b"".join(compress(part.encode()) for part in parts))
    assert read_text(path, "map", 10**6) == "".join(parts)
    for content in joined[:-1], joined + b"more":
        path.write_bytes(content)
        with pytest.raises(envs.InputError, match="damaged"):
            read_text(path, "map", 10**6)


@pytest.mark.parametrize("game", ["ants", "vindinium"])
def test_a_map_of_an_unknown_user_is_a_missing_file(game):
    with pytest.raises(envs.InputError, match="cannot read the map"):
        envs.scenario(game, map="~no-such-user/my.map")
