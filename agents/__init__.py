"""Agents by name: built-in bots, trained runs, contest bots and users' own.

Begin with `loading`, whose `load` turns a name into an agent. Each game's bots, shipped weights and
training defaults are in the folder with its name. `scripted` is the base class of the bots, `networks`
and `svm` play trained models, `store` reads and writes their files, and `external` runs contest bots.
`policies` plays an agent in other libraries' loops, and `models` makes agents of their models.
"""

from pathlib import Path
from runpy import run_path

# A user's own envs.py would be imported in place of our package, so the check for that is run by its path.
run_path(str(Path(__file__).parents[1] / "envs/core/process/packages.py"))["check_dependencies"](__name__)

from agents.loading import load  # noqa: E402
from agents.models.function import from_function  # noqa: E402
from agents.policies import policy  # noqa: E402

__all__ = ["from_function", "load", "policy"]
