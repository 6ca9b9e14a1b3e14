import contextlib
import csv
import itertools
import json
import shutil
import signal
import sqlite3
import subprocess
import sys
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

import envs
from agents import loading
from eval import arena, league, league_file
from eval.arena import ArenaConfig
from tests import ROOT
from tests.envs import toy

FILES = ("results.csv", "standings.json", "leaderboard.html")
SOLO = "halite-solo:turns=60"
BUSY_BOT = """
import sys, time
print("bot", flush=True)
for line in sys.stdin:
    if line.split() == ["0", "0", "0", "5000"]:  # player 0's line of each turn
        until = time.process_time() + 0.05
        while sys.argv[1] == "work" and time.process_time() < until:
            pass
        time.sleep(0.05)
        print(flush=True)
"""


@pytest.fixture(autouse=True)
def toy_game(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with toy.registered():
        yield


def play(folder, *agents, resume=False, **flags):
    arena.main(ArenaConfig(agents=agents, **{"resume" if resume else "out": Path(folder)}, **flags))
    return [Path(folder, name).read_text() for name in FILES]


def stored_games(folder):
    with contextlib.closing(sqlite3.connect(Path(folder, league_file.NAME))) as database:
        return database.execute("SELECT count(*) FROM games").fetchone()[0]


@pytest.mark.parametrize("name", envs.registry.SOURCES)
def test_every_scenario_has_a_league_with_equal_games_seats_and_kinds(name):
    scenario = envs.scenario(name)
    results, summary, _ = play("league", "random", "rule", env=f"{name}:turns=24", seeds="1-2")
    counts = Counter((row["agent"], row["seat"], row["kind"]) for row in csv.DictReader(results.splitlines()))
    assert len(counts) == 2 * scenario.seats * max(1, len(scenario.game.map_kinds))
    assert len(set(counts.values())) == 1
    assert {line["seats"] for line in json.loads(summary)["entrants"]} == {counts.total() // 2}


@pytest.mark.parametrize("env", [SOLO, "toy:players=2", "toy:players=3,in_turn=true"])
def test_a_league_that_grew_equals_one_played_at_once_and_plays_no_game_twice(env):
    play("grown", "rule", "b=random", "random", env=env, seeds="1-3", batch_size=5)
    grown = play("grown", "a=rule", resume=True, seeds="1-6")
    assert grown == play("whole", "a=rule", "b=random", "random", "rule", env=env, seeds="1-6")
    assert stored_games("grown") == stored_games("whole")


def test_a_shipped_agent_with_other_settings_is_another_entrant():
    play("league", "x=ga", "y=ga:scan_radius=8", env=SOLO, seeds="1-2")
    for name in "x=ga:scan_radius=8", "y=ga", "y=ga:scan_radius=9":
        with pytest.raises(envs.InputError, match="no longer the agent"):
            play("league", name, resume=True, seeds="1-3")
    play("league", "y=ga:scan_radius=8", resume=True, seeds="1-3")
    with league_file.opened(Path("league")) as file:
        assert file.read_setup().entrants["y"].settings["scan_radius"] == 8


@pytest.mark.parametrize("env", [SOLO, "toy:players=3"])
def test_a_league_goes_on_without_an_entrant_that_is_withdrawn(env):
    play("league", "rule", "random", "x=random", env=env, seeds="1-2")
    before = stored_games("league")
    for names, cause in (("xx",), "did you mean 'x'"), (("x", "rule"), "fewer than 2"):
        with pytest.raises(envs.InputError, match=cause):
            play("league", resume=True, withdraw=names)
    assert stored_games("league") == before
    replaced = play("league", "x=rule", resume=True, withdraw=("x",))
    assert replaced == play("fresh", "rule", "random", "x=rule", env=env, seeds="1-2")
    assert play("league", resume=True, withdraw=("x",)) == play("two", "rule", "random", env=env, seeds="1-2")


def test_the_csv_of_a_one_seat_league_ranks_by_score():
    results = play("league", "rule", "again=rule", "random", seeds="1")[0]
    ranks = {row["agent"]: (row["rank"], row["won"]) for row in csv.DictReader(results.splitlines())}
    assert ranks == {"again": ("1", "0"), "rule": ("1", "0"), "random": ("3", "0")}


def test_a_pattern_that_matches_more_runs_later_enters_none_twice():
    shipped = loading.built_in(envs.scenario(SOLO))
    shutil.copy(shipped["ga"], "a1")
    play("league", "rule", "x=a?", env=SOLO, seeds="1")
    shutil.copy(shipped["svm"], "a2")
    results = play("league", "x=a?", resume=True)[0]
    assert sorted(row["agent"] for row in csv.DictReader(results.splitlines())) == ["a2", "rule", "x"]


def test_a_kind_of_map_may_not_contradict_the_scenario():
    with pytest.raises(envs.InputError, match="has size=64: leave size out"):
        play("league", env="halite:size=40", maps=("64x64",))


def test_a_league_survives_kill_9():
    script = f"""
import os, signal, sqlite3, sys
from pathlib import Path
from eval import arena, league_file
add, connect, connections = league_file.LeagueFile.add, sqlite3.connect, []
sqlite3.connect = lambda *args, **more: connections.append(connect(*args, **more)) or connections[-1]
def add_or_die(file, *games):
    if file.results():
        connections[-1].execute("INSERT INTO games VALUES (NULL, 'half written', 0, 0)")
        os.kill(os.getpid(), signal.SIGKILL)
    add(file, *games)
league_file.LeagueFile.add = add_or_die
arena.main(arena.ArenaConfig({SOLO!r}, seeds="1-10", out=Path(sys.argv[1]), batch_size=7))
"""
    ended = subprocess.run([sys.executable, "-c", script, Path("killed").resolve()], cwd=ROOT)
    assert ended.returncode == -signal.SIGKILL and stored_games("killed") == 7
    assert play("killed", resume=True) == play("whole", env=SOLO, seeds="1-10")
    assert stored_games("killed") == 20


def test_a_setting_that_chooses_the_map_leaves_one_kind():
    def kinds(env, *maps):
        return list(league.found(envs.scenario(env), ["rule", "random"], "1", maps).kinds)

    assert kinds("halite") == ["32x32", "40x40", "48x48", "56x56", "64x64"]
    assert kinds("halite:size=32") == kinds("halite:width=40") == ["default"]
    assert kinds("halite", "40x40", "wide:width=64") == ["40x40", "wide"]


def test_each_kind_is_played_with_its_own_settings():
    summary = play("league", env="toy", seeds="1-4", maps=("short:turns=2", "long:turns=40"))[1]
    for line in json.loads(summary)["entrants"]:
        assert line["score_by_kind"]["long"] > 3 * line["score_by_kind"]["short"]


def test_a_clean_sweep_gets_no_interval_and_is_called_a_lower_bound():
    _, summary, page = play("league", "rule", "random", env="halite-solo:turns=150", seeds="1-3")
    best = json.loads(summary)["entrants"][0]
    assert (best["against"]["random"]["wins"], best["elo"]["low"]) == (3, None)
    assert "Nobody ranked below rule" in page
    assert "Nobody" not in play("level", "a=rule", "b=rule", env="toy", seeds="1-3")[2]


def test_names_stay_text():
    names = ["<script>alert(1)<script>", "@SUM(A1)", "[bold]'\";--"]
    maps = ("+<i>:turns=5", "b:turns=6")
    results, _, page = play("league", *(f"{name}=rule" for name in names), env="toy", seeds="1", maps=maps)
    assert "<script" not in page and "<i>" not in page and "&lt;script&gt;alert(1)" in page
    rows = list(csv.DictReader(results.splitlines()))
    assert {row["agent"] for row in rows} == {names[0], "'@SUM(A1)", names[2]}
    assert rows[0]["kind"] == "'+<i>"


def test_a_stored_league_imports_nothing_until_the_user_names_it_again():
    own = "own=tests.envs.toy:Counter"
    first = play("league", own, "random", env="toy", seeds="1-2")
    assert play("league", resume=True) == first
    with pytest.raises(envs.InputError, match=f"add '{own}' to --agents"):
        play("league", resume=True, seeds="1-3")
    assert play("league", resume=True) == first
    play("league", own, resume=True, seeds="1-3")
    assert stored_games("league") == 6


def test_a_bot_that_fails_loses_and_its_faults_and_stderr_are_kept():
    crashing = "crash=exec:echo '<b>oh no' >&2; exit 3"
    idle = r"idle=exec:printf 'idle\n\n\n\n\n\n\n'; cat >/dev/null"
    children = set(psutil.Process().children())
    results, summary, page = play(
        "league", crashing, idle, "rule", "random", env="halite:turns=6,size=32", seeds="1"
    )
    assert set(psutil.Process().children()) <= children
    faults = {line["name"]: line["faults"] for line in json.loads(summary)["entrants"]}
    assert faults == {"crash": 6, "idle": 0, "rule": 0, "random": 0}
    rows = [row for row in csv.DictReader(results.splitlines()) if row["agent"] == "crash"]
    assert {(row["rank"], row["fault"]) for row in rows} == {("2", "exited with status 3 (turn 1)")}
    assert "<pre>&lt;b&gt;oh no" in page and play("league", resume=True)[2] == page
    with pytest.raises(envs.InputError, match="the league would run exec:echo"):
        play("league", resume=True, seeds="1-2")


def cpu_times(folder):
    with Path(folder, "times.csv").open() as file:
        return {row["agent"]: (int(row["turns"]), float(row["ms_per_turn"])) for row in csv.DictReader(file)}


def test_an_agents_time_is_shared_between_its_seats_and_leaves_out_its_first_turn(monkeypatch):
    ticks = itertools.count()
    monkeypatch.setattr("eval.games.timed_batch.time", SimpleNamespace(process_time=lambda: next(ticks)))
    play("league", "rule", "random", env="toy:players=2,turns=5", seeds="1-2")
    assert cpu_times("league") == {"rule": (4 * 4, 1000 / 4), "random": (4 * 4, 1000 / 4)}


def test_a_contest_bot_is_charged_for_the_work_of_its_processes_and_not_for_waiting():
    Path("bot.py").write_text(BUSY_BOT)
    bots = [f"{name}=exec:patience=50:{sys.executable} -I bot.py {name}; true" for name in ("work", "wait")]
    play("league", *bots, env="halite:turns=3,size=32", seeds="1")
    times = cpu_times("league")
    assert times["work"][0] == times["wait"][0] == 2 * 2
    assert times["work"][1] >= 35 > times["wait"][1]


def test_an_entrant_whose_weights_changed_is_refused(save_run):
    save_run("run-1", 100), save_run("run-2", 200)
    summary = play("league", "runs=run-*", env=SOLO, seeds="1")[1]
    assert {line["name"] for line in json.loads(summary)["entrants"]} == {"run-1", "run-2"}
    Path("run-2/best.safetensors").replace("run-1/best.safetensors")
    with pytest.raises(envs.InputError, match="run-1 is no longer the agent"):
        play("league", resume=True, seeds="1-2")


@pytest.mark.parametrize(
    "flags",
    [
        {"agents": ("rule",)},
        {"agents": ("rule", "nobody")},
        {"seeds": "1-900000"},
        {"seeds": "x"},
        {"maps": ("swamp",)},
        {"maps": ("a:turns=5", "a:turns=6")},
        {"maps": ("a:players=3",)},
        {"maps": ("a:self=3",)},
    ],
    ids=str,
)
def test_a_bad_league_leaves_no_folder(flags):
    with pytest.raises(envs.InputError):
        arena.main(ArenaConfig("toy", out=Path("league"), **flags))
    assert not Path("league").exists()


def test_only_the_same_free_and_sound_league_is_resumed(monkeypatch):
    play("league", env="toy", seeds="1")
    monkeypatch.setattr("eval.league.playing.play_matches", None)
    for flags, cause in (
        ({"env": "toy:turns=9"}, "the league plays toy"),
        ({"agents": ("rule=random",)}, "no longer the agent"),
        ({"out": Path("other")}, "its own folder"),
    ):
        with pytest.raises(envs.InputError, match=cause):
            arena.main(ArenaConfig(resume=Path("league"), **flags))
    with league_file.opened(Path("league")), pytest.raises(envs.InputError, match="in use"):
        play("league", resume=True)
    with contextlib.closing(sqlite3.connect("league/league.sqlite")) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(envs.InputError, match="has format 2"):
        play("league", resume=True)
    Path("league/league.sqlite").write_text("not a database" * 100)
    with pytest.raises(envs.InputError, match="not a database"):
        play("league", resume=True)
    with pytest.raises(envs.InputError, match="holds no league"):
        play("nowhere", resume=True)


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE seats SET score = 'lots'",
        "UPDATE league SET seeds = x'ff'",
        "UPDATE league SET kinds = '{}'",
        "DELETE FROM entrants",
        "DELETE FROM league",
        "INSERT INTO league SELECT * FROM league",
        "UPDATE seats SET rank = 0 WHERE game = 1",
        "UPDATE seats SET rank = 99 WHERE game = 1 AND seat = 0",
        "UPDATE seats SET rank = 2",
        "UPDATE seats SET seat = 7 WHERE seat = 0",
        "UPDATE games SET turns = -1",
        "UPDATE games SET seed = -1",
        "UPDATE games SET kind = 'other'",
        "INSERT INTO games SELECT id + 9, kind, seed, turns + 1 FROM games;"
        "INSERT INTO seats SELECT game + 9, seat, entrant, score, rank, fault, stderr FROM seats",
        "UPDATE entrants SET name = name || char(27)",
    ],
)
def test_a_league_with_damaged_rows_is_refused(change):
    play("league", env="toy", seeds="1")
    with contextlib.closing(sqlite3.connect("league/league.sqlite")) as database:
        database.executescript(change)
    with pytest.raises(envs.InputError, match=r"league\.sqlite failed"):
        play("league", resume=True)


def test_a_stored_rank_need_not_follow_the_scores():
    """Halite ranks a player that was put out last, whatever it has banked."""
    play("league", env="halite:turns=6,size=32", seeds="1")
    edit("league", "UPDATE seats SET score = rank")
    with league_file.opened(Path("league")) as file:
        assert {seat[:2] for result in file.results().values() for seat in result.seats} == {(1, 1), (2, 2)}


@pytest.mark.parametrize("env", ["agario:turns=5", "ants:turns=5", "snake:turns=5", "vindinium:turns=8"])
def test_true_ranks_follow_the_scores_despite_faults_and_others_are_refused(env):
    crashing = ["crash=exec:exit 3"] if envs.scenario(env).game.wire else []
    first = play("league", "rule", "random", *crashing, env=env, seeds="1")
    assert ("exited with status 3" in first[0]) == bool(crashing)
    assert play("league", resume=True) == first
    edit("league", "UPDATE seats SET rank = 1 + seat, score = seat WHERE game = 1")
    with pytest.raises(envs.InputError, match="game 1 has an impossible rank"):
        play("league", resume=True)


def edit(folder, change):
    with contextlib.closing(sqlite3.connect(Path(folder, league_file.NAME))) as database:
        database.executescript(change)


@pytest.mark.parametrize("env", ["toy:players=1", "toy:players=2"])
@pytest.mark.parametrize(
    "rows",
    ["games", "games WHERE id > 2", "games WHERE id = 2", "seats", "seats WHERE seat = 0 AND game > 2"],
)
def test_games_with_deleted_rows_are_played_again(env, rows):
    files = play("league", env=env, seeds="1-3")
    edit("league", f"DELETE FROM {rows}")
    assert play("league", resume=True) == files == play("league", resume=True)


def test_a_newcomer_does_not_inherit_the_games_of_a_deleted_entrant():
    play("league", "rule", "x=rule", env="toy:players=2", seeds="1-3")
    edit("league", "DELETE FROM entrants WHERE name = 'x'")
    whole = play("whole", "rule", "x=random", env="toy:players=2", seeds="1-3")
    assert play("league", "x=random", resume=True) == whole == play("league", resume=True)


def test_a_vindinium_league_does_not_go_on_with_a_changed_map():
    board = Path("my.map")
    board.write_text("@1    @4\n$-[][]$-\n$-[][]$-\n@2    @3\n")
    files = play("league", "rule", "random", env="vindinium:map=my.map,turns=8", seeds="1")
    assert play("league", resume=True) == files
    board.write_text("@1    @4\n[]$-$-[]\n[]$-$-[]\n@2    @3\n")
    with pytest.raises(envs.InputError, match="a map file has changed"):
        play("league", resume=True, seeds="1-2")
