"""`planner`: a beam search over the rest of the game.

Begin with `bot`, which follows a plan. `search` makes the plan, and `value` scores the states of the search.
"""
