"""Agario, as played in Mini AI Cup 2."""
