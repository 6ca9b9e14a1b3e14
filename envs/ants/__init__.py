"""Ants, the game of the AI Challenge 2011.

Begin with `state.py`, which declares the arrays of a game, and `rules/turn.py`, which plays a turn. `game.py`
lists all the parts, and `engine.py` has the functions that a batch calls.

- `config.py` has the settings. `fixed_map.py` reads map files, and `symmetry.py` checks that they are fair.
- `views/` writes observations, and `features/` has what views and bots both compute from a sight.
- `protocol.py`, `listener.py`, `host.py` and `client.py` speak the contest's protocol. `referee.py` plays one
  game from bots' lines, and `replay.py` and `export.py` read and write the contest's replays.
"""
