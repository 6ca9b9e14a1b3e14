"""Snake Master, in which snakes eat, starve and split on a walled grid.

Begin with `state.py`, which declares the arrays of a game, and `rules/turn.py`, which plays a tick. `game.py`
lists all the parts, `config.py` has the settings, and `engine.py` has the functions that a batch calls.

- `views/` writes observations, and `features/` has what views and bots both compute from a sight.
- `protocol.py` has the original server's JSON. `host.py` is that server, and its game is run by `referee.py`.
  `client.py` plays on such a server with the help of `tracker.py`.
"""
