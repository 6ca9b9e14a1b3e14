"""`planner`: the method of the contest's winner, which tries plans on the engine's own rules.

`bot.py` is the agent, and `search.py` is the place to begin reading. It tries plans in the simulated games of
`forecast.py`, which are built from the enemy tracks of `enemies.py` and valued with `fields.py`.
"""
