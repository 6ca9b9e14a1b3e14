"""Version 0.2.0 wrote this league, when the shipped files had no checksum. Never write it again."""

import lzma
from pathlib import Path

from eval import arena, league_file

SAMPLE = Path(__file__).with_name("shipped-entrants") / "league.sqlite.xz"


def test_a_league_goes_on_with_its_shipped_entrants(tmp_path):
    def results():
        with league_file.opened(tmp_path) as file:
            return file.results()

    (tmp_path / league_file.NAME).write_bytes(lzma.decompress(SAMPLE.read_bytes()))
    before = results()
    arena.main(arena.ArenaConfig(resume=tmp_path, agents=("ga",), seeds="1-3"))
    assert (len(before), len(results())) == (6, 9)
    assert before.items() < results().items()
