"""Training commands. Each writes a run directory that loads as an agent."""

from pathlib import Path
from runpy import run_path

run_path(str(Path(__file__).parents[1] / "envs" / "core" / "process" / "packages.py"))["require"](
    "envs", "agents", "eval"
)
