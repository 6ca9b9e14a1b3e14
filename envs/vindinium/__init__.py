"""Vindinium: four heroes take turns to capture gold mines and kill one another.

`game.py` lists the parts, and `rules/turn.py` is the place to begin reading. `boards.py` has the tiles and
the map files. The contest's input and output are in `protocol`, `referee`, `client`, `replay` and `export`,
and its HTTP server is in `host`, `hosted_game` and `ratings`.
"""
