"""The rules of Ants. Begin with `play_turn` in `turn.py`, which lists the phases of a turn.

`opening.py` starts a game on a map from `maps.py`, and `ending.py` ends it. `orders.py`, `food.py` and
`fog.py` have the rules of moves, food and sight.
"""
