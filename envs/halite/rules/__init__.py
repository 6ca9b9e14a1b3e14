"""The rules of Halite III, which both scenarios and the referee share.

Begin with `turn.play_turn`, which lists the phases of a turn. `opening` and `maps` start a game, `ending`
ends and ranks it, `costs` holds the prices and the yield of mining, `inspiration` finds the inspired ships,
and `orders` checks the actions of a fleet's units.
"""
