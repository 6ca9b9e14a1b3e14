"""The rules of Snake Master. Begin with `play_turn` in `turn.py`, which plays one tick.

`opening.py` starts a game and `ending.py` ends it. `maps.py` places walls and food, and `lists.py` has the
data structures.
"""
