"""The table of docs/reference/interfaces.md says what the code does."""

from envs.core.settings.options import Options
from tests.envs.pages import Page, written_defaults


def test_the_table_of_settings_is_the_codes():
    listed = {name: default for name, default, *_ in Page("reference/interfaces").table("Settings")}
    assert listed == written_defaults(Options())
