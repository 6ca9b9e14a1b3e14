"""`expert`: a search that tries a few plans in rollouts on the simulator, and follows the best.

`bot.py` is the agent, and `search.py` is the place to begin reading. In a rollout all heroes move by the
quick rules of `policy.py`, which look up their ways in the tables of `routes.py`.
"""
