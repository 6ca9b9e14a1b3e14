"""What Halite's views and bots compute from a sight.

Begin with `summaries`, which sums the halite and counts the ships around each cell. `right_of_way` builds on
it to keep a fleet's ships from colliding. `control` weighs the ships around a cell. `encoding` turns amounts
into bytes, and `units` finds the ship or the shipyard of each row.
"""
