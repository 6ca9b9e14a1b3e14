"""Halite III, as the scenarios `halite` (whole fleets) and `halite-solo` (one ship).

Begin with `state`, which holds the arrays of a game, and `rules.turn`, which plays a turn. `game` names every
other part. `engine` and `solo_engine` put the rules behind the engine contract, `views` turns a state into
observations, and `features` holds what views and bots both compute. The contest's own input and output are
in `protocol`, `referee`, `host`, `client`, `replay` and `export`.
"""
