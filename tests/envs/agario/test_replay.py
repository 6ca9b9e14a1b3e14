import gzip

import pytest

import envs
from envs.agario import orders, replay
from envs.agario.position import Position
from tests import ROOT

SAMPLE = ROOT / "tests" / "parity" / "sample" / "agario" / "protocol" / "opening.log.gz"
TEXT = gzip.decompress(SAMPLE.read_bytes()).decode()


def last_position(path):
    *_, state = replay.read(path).states()
    return Position.of(state)


def test_a_log_names_its_constants_players_and_result():
    log = replay.read(SAMPLE)
    assert (log.config.width, log.config.virus_radius, log.config.fusion_ticks) == (500, 18.5, 150)
    assert log.names == ["bot1", "bot2", "bot3", "bot4"] and log.ranks == [1, 2, 3, 4]
    assert envs.scenario("agario").game.replays.files(SAMPLE.parent) == [SAMPLE]


def test_commands_become_the_nearest_actions():
    turns = list(replay.read(SAMPLE).turns())
    assert len(turns) == 450
    assert [orders.ACTIONS[action] for action in turns[0].orders[:, 0]] == ["SW", "SE", "NE", "NW"]
    assert orders.ACTIONS[turns[244].orders[0, 0]].startswith("split")
    assert turns[244].orders[2:, 0].tolist() == [-1, -1]


def test_a_log_saved_on_windows_is_the_same(tmp_path):
    (path := tmp_path / "VISIO_1.LOG").write_text(TEXT + "\n\n", encoding="utf-8-sig", newline="\r\n")
    assert last_position(path) == last_position(SAMPLE)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "not an Agario game log"),
        (TEXT[: len(TEXT) // 2], "truncated"),
        (TEXT.replace(" VISCOSITY=0.25", ""), "lack VISCOSITY"),
        (TEXT.replace("MAX_FRAGS_CNT=10", "MAX_FRAGS_CNT=99"), "max_fragments"),
        (TEXT.replace("AF5 X94", "AF5 Xnan", 1), "line 10 "),
        (TEXT.replace("AP4 ", "AP9 ", 1), "line 29 "),
        (TEXT.replace("\nT2\n", "\nT3\n", 1), "out of place"),
        (TEXT.replace("\nT2\n", "\nT2\nKF999\n", 1), "KF999"),
        (TEXT.replace("\nT2\n", "\nT2\n+P1 M0\n", 1), "M0"),
    ],
    ids=range(9),
)
def test_a_bad_log_gets_one_line_with_the_cause(tmp_path, content, cause):
    (path := tmp_path / "bad.log").write_text(content)
    with pytest.raises(envs.InputError, match=rf"^\S*bad.log: [^\n]*{cause}[^\n]*$"):
        last_position(path)


def test_a_cut_archive_is_refused(tmp_path):
    (path := tmp_path / "cut.log.gz").write_bytes(SAMPLE.read_bytes()[:5000])
    with pytest.raises(envs.InputError, match="damaged"):
        replay.read(path)
