import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import envs
from eval import ab, arena
from eval.cli import command, folders
from eval.cli.console import plain_console

PRINTER = """
import dataclasses, pathlib, sys
from eval.cli import command
from eval.cli.console import plain_console

def main(config):
    for _ in range(3):
        print("训练 caf\\udce9")
        print("训练", file=sys.stderr)
        plain_console().print("训练")
    print("unflushed")
    pathlib.Path("result").touch()
    sys.exit(3)

command.run(dataclasses.make_dataclass("Config", [], frozen=True), "printer", None, main)
"""
NOT_UTF8 = "caf\udce9"
needs_any_name = pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")


def printed(folder, encoding="utf-8", **streams):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    env = os.environ | {"PYTHONIOENCODING": encoding}
    done = subprocess.run([sys.executable, "-c", PRINTER], cwd=folder, env=env, check=False, **streams)
    assert done.returncode == 3 and (folder / "result").exists(), done.stderr
    return done


@pytest.fixture
def gone():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.mark.parametrize("streams", [["stdout"], ["stderr"], ["stdout", "stderr"]])
def test_a_command_ends_as_usual_when_its_reader_has_gone(tmp_path, gone, streams):
    assert b"Error" not in (printed(tmp_path, **dict.fromkeys(streams, gone)).stderr or b"")


def test_output_that_cannot_be_written_is_reported_once_and_the_command_goes_on(tmp_path):
    (tmp_path / "log").touch()
    with (tmp_path / "log").open("rb") as unwritable:
        assert printed(tmp_path, stdout=unwritable).stderr.count(b"going on without printing") == 1


@pytest.mark.parametrize(("encoding", "name"), [("latin-1", r"\u8bad\u7ec3"), ("utf-8", "训练")])
def test_what_the_terminal_cannot_encode_is_escaped(tmp_path, encoding, name):
    lines = printed(tmp_path, encoding).stdout.decode(encoding).splitlines()
    assert lines[:2] == [rf"{name} caf\udce9", name]


def test_the_console_is_guarded_outside_a_command_too(monkeypatch, gone):
    with io.TextIOWrapper(io.FileIO(gone, "w", closefd=False), "ascii") as stream:
        monkeypatch.setattr(sys, "stdout", stream)
        plain_console().print("训练")
        assert os.path.samestat(os.fstat(gone), Path(os.devnull).stat())


def test_a_setting_that_is_not_utf8_is_refused():
    with pytest.raises(envs.InputError, match="is not UTF-8"):
        command.CommandLine(arena.ArenaConfig, "eval.arena", None, ["--agents", "rule", NOT_UTF8]).parse()


@needs_any_name
@pytest.mark.parametrize("name", [NOT_UTF8, "two\nlines"])
def test_a_run_folder_that_could_not_name_its_agent_is_refused_and_not_left_behind(tmp_path, name):
    with pytest.raises(envs.InputError, match="printable UTF-8"), folders.claim(tmp_path / name, "ppo"):
        pass
    assert not list(tmp_path.iterdir())


@needs_any_name
def test_a_run_folder_of_one_word_is_judged_by_its_whole_path(tmp_path, monkeypatch):
    (tmp_path / NOT_UTF8).mkdir()
    monkeypatch.chdir(tmp_path / NOT_UTF8)
    with pytest.raises(envs.InputError, match="printable UTF-8"), folders.claim(Path("run"), "ppo"):
        pass


@needs_any_name
def test_results_go_to_a_folder_of_any_name(tmp_path):
    folder, env = tmp_path / NOT_UTF8, "halite-solo:turns=100"
    ab.main(ab.ABConfig("rule", "random", env, out=folder / "test"))
    arena.main(arena.ArenaConfig(env, seeds="1", out=folder / "league"))
    arena.main(arena.ArenaConfig(seeds="1-2", resume=folder / "league"))
    assert json.loads((folder / "test" / "verdict.json").read_text())["verdict"] == "better"
    assert json.loads((folder / "league" / "standings.json").read_text())["games"] == 4
