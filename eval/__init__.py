"""Comparing agents: games on shared seeds, statistics and reports."""
