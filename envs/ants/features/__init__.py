"""What the views and the bots of Ants both compute from a sight.

`distances.py` has the breadth-first searches, `ages.py` counts the turns since each cell was seen, and
`flag_plane.py` keeps the sight in a form that is quick to crop.
"""
