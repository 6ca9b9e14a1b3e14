import re
import runpy
from dataclasses import asdict
from pathlib import Path

import numpy as np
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


def test_maskable_ppo_improves_a_fleet(one_torch_thread):
    example, seeds = runpy.run_path(DOCS / "examples" / "maskable_ppo.py"), range(500_000, 500_020)
    before, after = (example["mean_score"](example["train"](steps), seeds) for steps in (0, 50_000))
    assert after > 1.5 * before


def test_a_plain_pettingzoo_loop_improves_its_players(one_torch_thread):
    scores = runpy.run_path(DOCS / "examples" / "pettingzoo_loop.py")["train"](80)
    assert np.mean(scores[40:]) > 1.3 * np.mean(scores[:20])


def test_the_readmes_snippet_runs():
    (snippet,) = re.findall(r"```python\n(.*?)```", (DOCS.parent / "README.md").read_text(), re.DOTALL)
    names = {}
    exec(snippet, names)
    assert names["observations"].shape == (256, 96)
