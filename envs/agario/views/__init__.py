"""The views of Agario, which turn a player's sight into an observation. Begin with `compact.py`."""
