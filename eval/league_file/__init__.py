"""A league's SQLite file. Begin with `opened` (in `database.py`). `records.py` says what the file holds."""

from eval.league_file.database import NAME, LeagueFile, opened

__all__ = ["NAME", "LeagueFile", "opened"]
