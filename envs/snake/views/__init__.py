"""What a snake observes. docs/games/snake.md describes every part of each view.

Begin with `compact.py`, the default view. `paths.py` is the one that the trainers use, `grid.py` and
`planes.py` are for convolutional networks, and `overview.py` shows a whole game to a centralised critic.
"""
