"""Agents by name: built-in bots, trained runs and users' own."""

from pathlib import Path
from runpy import run_path

run_path(str(Path(__file__).parents[1] / "envs" / "core" / "process" / "packages.py"))["require"]("envs")

from agents.loading import load  # noqa: E402

__all__ = ["load"]
