"""`rule`: the scripted fleet of `halite`. It has no memory, so it can label any position for imitation.

Begin with `bot`, which gives each ship a task. `goals` chooses where to mine, `routing` picks the next
step, `economy` decides when to spend, and `reasons` explains the decisions. `parameters` holds the settings,
and `scratch` the arrays that these modules share.
"""
