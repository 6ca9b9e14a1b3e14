"""The bot `expert`, the strongest scripted colony.

Begin with `_plan` in `bot.py`. It updates what the bot remembers (`memory.py`) and measures
the map (`maps.py`). Each ant then gets one task: at the hills (`hills.py`), fetching food (`food.py`),
scouting (`scouts.py`) or at a front (`fronts.py`). A task gives each of the ant's moves a value. Ants that
could be attacked are searched in squads (`squads.py`, `battle.py`), and the others take their best free cell
(`traffic.py`). `plan.py` has the arrays that these steps share, and `reasons.py` explains them in the viewer.
"""
