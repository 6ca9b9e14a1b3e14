"""The planner that the bots `greedy`, `rule` and `field` share.

The three bots are one compiled function with different parameters. Begin with `_plan` in `bot.py`. It gives
each move of each ant a value (`goals.py` or `value_field.py`), overrides some of those to defend the hills
(`guards.py`), searches the battles (`minimax.py`), spreads out idle ants (`crowds.py`), and then chooses
moves that do not collide (`traffic.py`). `reasons.py` explains the orders.
"""
