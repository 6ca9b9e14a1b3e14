"""A league, in which all entrants get the same games, seats and kinds of map.

Begin with `found` (in `setup.py`) and `play` (in `playing.py`). `schedule.py` decides who plays whom, and
`cpu_times.py` reports their CPU time. `eval.league_file` stores a league, and `eval.standings` rates its
entrants.
"""

from eval.league.playing import play
from eval.league.setup import found, revised

__all__ = ["found", "play", "revised"]
