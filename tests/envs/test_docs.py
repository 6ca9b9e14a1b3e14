import re
from dataclasses import asdict
from pathlib import Path

import pytest

from envs.core.options import Options

DOCS = Path(__file__).parents[2] / "docs"
PAGE = (DOCS / "interfaces.md").read_text()
SNIPPETS = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)


@pytest.mark.parametrize("snippet", SNIPPETS, ids=range(len(SNIPPETS)))
def test_the_snippets_run_without_a_warning(snippet, recwarn, one_torch_thread):
    exec(snippet, {})
    assert not [warning for warning in recwarn if "GPU" not in str(warning.message)]


def test_the_table_of_settings_is_the_codes():
    table = PAGE.partition("## Settings")[2].partition("###")[0]
    listed = dict(re.findall(r"^\| `(\w+)` \| `(.*?)` \|", table, re.MULTILINE))
    assert listed == {name: str(value) for name, value in asdict(Options()).items()}


def test_the_readmes_snippet_runs():
    (snippet,) = re.findall(r"```python\n(.*?)```", (DOCS.parent / "README.md").read_text(), re.DOTALL)
    names = {}
    exec(snippet, names)
    assert names["observations"].shape == (256, 96)
