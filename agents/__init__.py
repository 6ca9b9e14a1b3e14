"""Agents by name: built-in bots, trained runs and users' own."""

from agents.loading import load

__all__ = ["load"]
