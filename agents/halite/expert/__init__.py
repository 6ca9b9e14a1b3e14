"""`expert`: the strongest scripted fleet of `halite`. It prices every choice in halite.

Begin with `bot`, which lists the phases of a turn. `maps` measures the map, `rivals` predicts the rival
ships' moves, and `collisions` prices a collision. `economy` plans ships and dropoffs, and `goals` gives each
ship a task. `routes` prices each ship's five moves, and `matching` finds the cheapest moves that keep the
ships apart. `reasons` explains the result. `parameters` holds the settings, and `scratch` the arrays that
these modules share.
"""
