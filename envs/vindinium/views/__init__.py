"""The views of Vindinium, which turn a state into a hero's observation. `board.py` is the simplest."""
