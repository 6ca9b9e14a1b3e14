"""The table of docs/interfaces.md says what the code does."""

import re
from dataclasses import asdict
from pathlib import Path

from envs.core.options import Options

PAGE = (Path(__file__).parents[2] / "docs" / "interfaces.md").read_text(encoding="utf-8")


def test_the_table_of_settings_is_the_codes():
    table = PAGE.partition("## Settings")[2].partition("###")[0]
    listed = dict(re.findall(r"^\| `(\w+)` \| `(.*?)` \|", table, re.MULTILINE))
    assert listed == {name: str(value) for name, value in asdict(Options()).items()}
