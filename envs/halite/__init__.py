"""Halite III."""
