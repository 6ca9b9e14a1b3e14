"""Agario, as played in Mini AI Cup 2.

`game.py` lists the parts, and `rules/turn.py` is the place to begin reading. `orders.py` turns actions into
the contest's commands. The contest's input and output are in `protocol`, `host`, `client`, `referee`,
`position` and `replay`.
"""
