"""What `--resume` of eval.compare, eval.ab and eval.ladder plays again, and what it refuses."""

import json
import shlex
import shutil
import sys
from unittest import mock

import pytest

import envs
from agents import loading, store
from envs.core.wire import Failure
from eval import games, report
from eval.cli.resuming import JOURNAL
from eval.games import agent_specs, faults, journal
from tests.faults import commands
from tests.faults.commands import OUT

RESUME = ["--resume", str(OUT)]
SOLO = ["--env", "halite-solo:turns=30"]


def interrupt(module, words, cwd, after):
    """Press Ctrl-C once the journal has this many lines of games."""
    add, left = journal.ResultCache.add, iter(range(after - 1, -1, -1))

    def adding(cache, part):
        add(cache, part)
        if not next(left):
            raise KeyboardInterrupt

    with mock.patch.object(journal.ResultCache, "add", adding):
        assert commands.run(module, [*words, "--out", str(OUT)], cwd) == 130


@pytest.fixture
def seeds_played(monkeypatch):
    """The report's page is left out, as it takes longest."""
    played, play = [], games.play
    monkeypatch.setattr(games, "play", lambda *args, **more: played.extend(args[2]) or play(*args, **more))
    monkeypatch.setattr(report, "render_page", lambda *_: "")
    return played


def compare(*agents):
    return [*SOLO, "--agents", *agents, "--seeds", "1-6", "--batch-size", "2", "--no-games"]


def test_only_missing_and_damaged_games_are_played(seeds_played, tmp_path, capsys):
    interrupt("eval.compare", compare("random", "rule"), tmp_path, after=5)
    assert f"python -m eval.compare --resume {OUT}" in capsys.readouterr().out
    path = tmp_path / OUT / JOURNAL
    path.write_bytes(path.read_bytes().replace(b'"games":[0,1]', b'"games":[0,9]', 1)[:-5])
    seeds_played.clear()
    assert commands.run("eval.compare", RESUME, tmp_path) == 0
    assert seeds_played == [1, 2, 3, 4, 5, 6]
    assert commands.run("eval.compare", [*compare("random", "rule"), "--out", "whole"], tmp_path) == 0
    assert commands.results(tmp_path / OUT) == commands.results(tmp_path / "whole")


def test_the_games_of_weights_that_have_changed_are_played_again(seeds_played, tmp_path):
    shutil.copy(loading.built_in(envs.scenario("halite-solo"))["ga"], path := tmp_path / "mine.safetensors")
    interrupt("eval.compare", compare("random", str(path)), tmp_path, after=5)
    stored = store.load(path)
    store.save(path, store.Stored(stored.kind, stored.scenario, stored.settings, "another command"))
    seeds_played.clear()
    assert commands.run("eval.compare", RESUME, tmp_path) == 0
    assert seeds_played == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize(("edit", "seeds"), [("", [5, 6]), ("LATE = 1", [1, 2, 3, 4, 5, 6])])
def test_the_games_of_a_module_that_has_changed_are_played_again(
    seeds_played, tmp_path, monkeypatch, edit, seeds
):
    (path := tmp_path / "my_bot.py").write_text(source := "from agents.halite.solo.rule import RuleBot\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "my_bot", raising=False)
    interrupt("eval.compare", compare("my_bot:RuleBot"), tmp_path, after=2)
    path.write_text(source + edit)
    seeds_played.clear()
    assert commands.run("eval.compare", [*RESUME, "--agents", "my_bot:RuleBot"], tmp_path) == 0
    assert seeds_played == seeds


@pytest.mark.parametrize("command", ["exec:{}", "exec:games=1:python {} --fast"])
def test_a_bots_checksum_follows_the_file_that_its_command_names(tmp_path, command):
    name, checksums = command.format(shlex.quote(str(path := tmp_path / "my bot"))), []
    for code in "old", "new", "old":
        path.write_text(code)
        checksums.append(agent_specs.code_checksum(name))
    assert checksums[0] == checksums[2] != checksums[1]


def test_a_test_that_is_resumed_with_another_batch_size_plays_no_game_twice(tmp_path, monkeypatch):
    words = ["rule", "rule:mine_at=50", *SOLO, "--seeds", "1-60", "--margin", "0", "--error-rate", "1e-6"]
    add, played = journal.ResultCache.add, []
    monkeypatch.setattr(
        journal.ResultCache, "add", lambda cache, part: played.extend(part.games) or add(cache, part)
    )
    interrupt("eval.ab", [*words, "--batch-size", "4"], tmp_path, after=10)
    assert commands.run("eval.ab", RESUME, tmp_path) == 3  # undecided
    assert len(played) == 2 * 60


def test_a_fault_is_reported_once(seeds_played, tmp_path, monkeypatch):
    waiting = [Failure("exec:bot", 0, 1, 0, 3, "crashed", "oops")]
    monkeypatch.setattr(faults, "take", lambda agents: [waiting.pop()] if waiting else [])
    with mock.patch.object(report, "render_page", side_effect=KeyboardInterrupt):
        assert commands.run("eval.compare", [*compare("rule"), "--out", str(OUT)], tmp_path) == 130
    assert commands.run("eval.compare", RESUME, tmp_path) == 0
    assert (tmp_path / OUT / faults.LOG).read_text().count("oops") == 1
    assert len(json.loads((tmp_path / OUT / report.SUMMARY).read_text())["faults"]) == 1


def test_resuming_refuses_other_settings_commands_and_unnamed_code(tmp_path, capsys):
    own = "agents.halite.solo.rule:RuleBot"
    interrupt("eval.ab", [own, *SOLO, "random", "--seeds", "1-40"], tmp_path, after=1)
    for module, words, cause in [
        ("eval.ab", RESUME, f"your own agent {own}: name it again with CANDIDATE"),
        ("eval.ab", [own, *RESUME, "--seeds", "1-20000"], "--seeds cannot change"),
        ("eval.ab", [own, "rule", *RESUME], "BASELINE cannot change"),
        ("eval.ab", [own, "random", "--out", str(OUT)], "go on with it by --resume"),
        ("eval.ladder", RESUME, "belongs to eval.ab"),
        ("eval.ab", ["--resume", "elsewhere"], "has no unfinished.journal"),
    ]:
        assert commands.run(module, words, tmp_path) == 2
        assert cause in capsys.readouterr().err
    assert commands.run("eval.ab", [own, *RESUME, "--threads", "1"], tmp_path) == 0
    assert [path.name for path in (tmp_path / OUT).iterdir()] == ["verdict.json"]
