"""Evaluate, watch, serve and time agents.

Each file at the top is a command, such as `python -m eval.compare`, and the folders hold the library
code that the commands call. Begin with `games`, which plays agents on shared seeds.
"""

from pathlib import Path
from runpy import run_path

# A user's own envs.py would be imported in place of our package, so the check for that is run by its path.
run_path(str(Path(__file__).parents[1] / "envs/core/process/packages.py"))["check_dependencies"](__name__)
