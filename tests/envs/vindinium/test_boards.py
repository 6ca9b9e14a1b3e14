import os
import re
import subprocess
import sys

import pytest

import envs
from envs.vindinium import boards

MAP = ["          ", "@1[]  $-@4", "  ####$2  ", "@2      @3", "          "]
TEXT = "\n".join(MAP) + "\n"


def shown(tmp_path, content):
    (path := tmp_path / "map.txt").write_bytes(content.encode())
    batch = envs.batch("vindinium", map=str(path))
    return batch.scenario.game.describe(batch.state, 0).partition("\n")[2]


@pytest.mark.parametrize(
    "content",
    [
        TEXT,
        TEXT.replace("\n", "\r\n"),
        "\ufeff" + TEXT,
        f"\ufeff\r\n\r\n{TEXT}\r\n\r\n",
        f"  \n\t\n \n{TEXT} \n\t\n    \n",
        TEXT.removesuffix("\n"),
        "\n".join([MAP[0], *map(str.rstrip, MAP[1:])]),
        TEXT.replace("\n", " \n"),
    ],
    ids=["clean", "crlf", "bom", "blank lines", "lines of blanks", "no last newline", "trimmed", "padded"],
)
def test_a_map_is_the_same_however_it_was_saved(tmp_path, content):
    assert shown(tmp_path, content) == TEXT


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[]", "{}", "line 3, column 3: '{}' is no tile"),
        ("$2", "$5", "line 4, column 7: '$5' is no tile"),
        ("####$2  ", "###", "line 4, column 5: '#' is half a tile"),
        ("  ####", " ####", "line 4, column 1: ' #' is no tile"),
        ("@3", "@1", "line 5, column 9: the hero @1 is on the map twice"),
        ("@3", "  ", "has no @3"),
        ("@3", "@3\n##\n##\n##", "line 8, column 1: a map 5 tiles wide has only 5 rows"),
        ("@3", "@3" + "##" * 56, "61 tiles wide: the limit is 60"),
        (TEXT, "", "has no @1, @2, @3, @4"),
    ],
)
def test_a_fault_is_named_with_its_line_and_column(tmp_path, old, new, message):
    with pytest.raises(envs.InputError, match=f"map.txt: .*{re.escape(message)}"):
        shown(tmp_path, "\n" + TEXT.replace(old, new))


def test_text_of_many_lines_is_refused_before_a_board_is_made():
    with pytest.raises(envs.InputError, match="only 1 rows"):
        boards.parse("##\n" * 30_000)


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"map": "nowhere.txt"}, "cannot read the map"), ({"size": 11}, "odd"), ({"size": 6}, "from 8 to 60")],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(envs.InputError, match=message):
        envs.scenario("vindinium", **settings)


def test_generator_settings_are_refused_beside_a_map(tmp_path):
    (path := tmp_path / "map.txt").write_text(TEXT)
    with pytest.raises(envs.InputError, match="size has no effect"):
        envs.scenario("vindinium", map=str(path), size=10)


def test_a_large_board_is_the_same_without_the_compiler():
    code = "import envs; b = envs.batch('vindinium:size=40', 2, seed=3); print(b.state.tiles.tobytes().hex())"
    plain = subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"NUMBA_DISABLE_JIT": "1"})
    assert plain.strip().decode() == envs.batch("vindinium:size=40", 2, seed=3).state.tiles.tobytes().hex()
