"""What a stored file must hold of a scenario, so that the same games can be played from it later."""

import os
from typing import Any

import msgspec

from envs.core.scenario import Scenario
from envs.core.settings import files


def stored_settings(scenario: Scenario) -> dict[str, Any]:
    """Return the whole config as plain values, so that a later change of a default changes no game."""
    own = scenario.config.__dataclass_fields__.keys() | scenario.given
    settings = {name: value for name, value in scenario.settings.items() if name in own}
    return msgspec.to_builtins(settings, enc_hook=os.fspath)


def stored_files(scenario: Scenario) -> dict[str, str]:
    """Return the text of each file that the scenario reads, such as a map, by its name."""
    texts: dict[str, str] = {}
    with files.read_by(lambda path, *terms: texts.setdefault(path.name, files.from_disk(path, *terms))):
        Scenario.create(scenario.name, scenario.source, stored_settings(scenario))
    return texts
