"""Comparing agents: games on shared seeds, statistics and reports."""

from pathlib import Path
from runpy import run_path

_packages = run_path(str(Path(__file__).parents[1] / "envs" / "core" / "process" / "packages.py"))
_packages["require"]("envs")
if _packages["is_command_starting"]():  # a program may play the agents of its own agents.py with `eval.games`
    _packages["require"]("agents")
