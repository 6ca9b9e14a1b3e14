"""Comparing agents on the same seeds.

Begin with `compare` (in `playing.py`), which returns a `Comparison` (in `results.py`). `tables.py` prints one
and `record.py` turns it into JSON. `ladder.py` is the variant in which each agent plays the one below it.
"""

from eval.comparison.playing import compare, count_games, play_entrants
from eval.comparison.record import summary, versions
from eval.comparison.results import Comparison, Entry

__all__ = ["Comparison", "Entry", "compare", "count_games", "play_entrants", "summary", "versions"]
