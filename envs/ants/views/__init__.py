"""What an ant observes. docs/games/ants.md describes every part of each view.

Begin with `compact.py`, the default view, which `fields.py` extends. `grid.py` and `planes.py` are for
convolutional networks, and `overview.py` shows a whole game to a centralised critic.
"""
