import sys
from pathlib import Path

import gymnasium
import imageio_ffmpeg
import msgspec
import numpy as np
import pytest
from PIL import Image, ImageSequence

import envs
from envs.api.window import pygame
from envs.core.painter import paint
from eval.viewer import Playback, Replay, record, video
from tests import ROOT

SOLO = "--env halite-solo:turns=30"
HLT = ROOT / "tests" / "parity" / "sample" / "halite" / "replays" / "037-melee-4p.hlt"


def test_no_flag_is_needed_and_no_run_overwrites_another(watch, tmp_path, monkeypatch):
    watch("")
    assert not watch.opened or sys.platform != "linux"
    monkeypatch.setenv("BROWSER", "some")
    watch(SOLO)
    folders = sorted((tmp_path / "runs").iterdir())
    assert [sorted(file.name for file in folder.iterdir()) for folder in folders] == [
        ["game.cgr", "game.html"]
    ] * 2
    assert watch.opened[-1] == (folders[1] / "game.html").as_uri()


def test_a_replay_file_gives_the_same_page(watch):
    watch("--env halite:turns=24 --agents mine=ga --seed 4 --out a.html a.cgr")
    watch("a.cgr --out deep/b.HTML")
    assert Path("a.html").read_bytes() == Path("deep/b.HTML").read_bytes()
    assert Replay.load("a.cgr").names == ["mine", "rule"]


def test_a_picture_that_fails_loses_no_replay(watch, monkeypatch):
    monkeypatch.setattr(video, "paint", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        watch(f"{SOLO} --out a.gif a.cgr")
    monkeypatch.setattr("eval.viewer.games.of_game", lambda *_, **__: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        watch("a.cgr --rerun 12 --play-on random --out b.html b.cgr")
    assert [Replay.load(file).names for file in ("a.cgr", "b.cgr")] == [["rule"], ["rule, then random"]]


def test_an_exported_game_opens_again(watch, scenario, capsys):
    if (export := scenario.game.export) is None or scenario.game.replays is None or scenario.game.lone_unit:
        pytest.skip("it has no format of its own")
    watch(f"--env {scenario.spec} --out game{export.suffix}")
    watch(f"game{export.suffix} --out game.html")
    lines = [line for line in capsys.readouterr().out.splitlines() if line.startswith("Seat")]
    assert lines[: scenario.seats] == lines[scenario.seats :]


def test_a_turn_is_run_again_or_played_on(watch, capsys, monkeypatch, tmp_path):
    watch(f"{SOLO} --agents genetic --out a.cgr")
    watch("a.cgr --rerun 12")
    assert "Turn 12, seat 0, genetic: as recorded.\n  unit 0: " in capsys.readouterr().out
    debugged = []
    monkeypatch.setattr("pdb.runcall", lambda decide: debugged.append(decide()))
    watch("a.cgr --rerun 12 --debug")
    assert len(debugged) == 1 and [file.name for file in tmp_path.iterdir()] == ["a.cgr"]
    watch("a.cgr --rerun 12 --play-on random --out b.cgr b.html")
    first, second = Replay.load("a.cgr").actions, Replay.load("b.cgr").actions
    assert first[: 4 * 11] == second[: 4 * 11] and first != second


def test_names_and_stderr_cannot_steer_the_terminal(watch, capsys):
    replay, hostile = record(envs.scenario("halite-solo:turns=5")), "\x1b]0;title\x9b2J"
    msgspec.structs.replace(replay, names=[hostile]).save("a.cgr")
    watch("a.cgr --rerun 2 --out a.html")
    watch(rf"""{SOLO} --agents "exec:printf '\033]0;title' >&2" """)
    with pytest.raises(SystemExit):
        watch(f"'{hostile}.cgr'")
    printed = "".join(capsys.readouterr())
    assert printed.count(r"\x1b]0;title") == 5 and not {"\x1b", "\x9b"} & set(printed)


@pytest.mark.parametrize("name", ["exec:touch marker", "this:s", "rule"])
def test_what_a_pattern_matches_is_only_ever_a_file(watch, name, tmp_path):
    Path(name).symlink_to("gone")
    Path(".toml").write_text('agents = ["any=*"]')
    with pytest.raises(SystemExit):
        watch(f"{SOLO} --config .toml")
    assert "this" not in sys.modules and len(list(tmp_path.iterdir())) == 2


def test_videos_show_the_painters_frames(watch):
    watch(f"{SOLO} --video a.gif --out a.mp4 a.cgr")
    replay = Replay.load("a.cgr")
    frames = [paint(replay.scenario.game.scene(state, 0), ["rule"]) for state in Playback.of(replay).states()]
    gif = [np.array(frame.convert("RGB")) for frame in ImageSequence.Iterator(Image.open("a.gif"))]
    _, *mp4 = imageio_ffmpeg.read_frames("a.mp4")
    for decoded in (gif, [np.frombuffer(frame, np.uint8).reshape(frames[0].shape) for frame in mp4]):
        assert len(decoded) == len(frames) == 30
        assert abs(decoded[-1].astype(int) - frames[-1]).mean() < 5


def test_frames_keep_their_size_and_a_long_game_is_thinned(scenario):
    replay = record(scenario)
    frames = list(
        video.frames(scenario.game, Playback.of(replay).states(), replay.names, replay.steps, 3, fog=0)
    )
    assert len(frames) == 3 and len({frame.shape for frame in frames}) == 1
    assert frames[0].shape[0] % 2 == frames[0].shape[1] % 2 == 0
    assert not np.array_equal(frames[0], frames[-1])


def test_gymnasium_records_a_video(tmp_path):
    env = gymnasium.make("contestgym/HaliteSolo-v0", turns=8, render_mode="rgb_array")
    env = gymnasium.wrappers.RecordVideo(env, tmp_path / "videos")
    env.reset(seed=1)
    while not env.step(0)[2]:
        pass
    env.close()
    assert imageio_ffmpeg.count_frames_and_secs(next(tmp_path.glob("videos/*.mp4")))[0] == 8


@pytest.fixture
def typist(monkeypatch):
    """Press the next keys each time that the window shows a picture."""

    def type_keys(*chords):
        waiting = [*chords, "escape"]

        def show(window, picture):
            for key in waiting.pop(0).split():
                pygame.event.post(pygame.event.Event(pygame.KEYDOWN, key=pygame.key.key_code(key)))
                pygame.event.post(pygame.event.Event(pygame.KEYUP, key=pygame.key.key_code(key)))

        monkeypatch.setattr("envs.api.window.Window.show", show)

    return type_keys


def test_a_person_plays_from_the_keyboard(watch, scenario, typist):
    if (keyboard := scenario.game.keyboard) is None:
        with pytest.raises(SystemExit):
            watch(f"--env {scenario.spec} --agents human")
        return
    typist("", "x", "up", "", "left")
    watch(f"--env {scenario.spec} --agents human --out a.cgr a.html")
    playback, own = Playback.of(Replay.load("a.cgr")), []
    while not playback.is_over:
        first = np.flatnonzero(playback.batch.rows.player == 0)[:1]
        own += [scenario.game.actions[action] for action in playback.play([]).numbers[first]]
    keys = ["up", "left"] if keyboard.waits else ["up", "up", "left"]
    assert own == [keyboard.actions[key] for key in keys]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--agents rule rule", "has one seat, and 2 agents are named"),
        ("--agents rulle", "did you mean 'rule'"),
        ("--seed -1", "seed -1"),
        ("--out a.txt", "must end in one of .html"),
        ("--out taken.html", "taken.html exists"),
        ("--out .", "is a folder"),
        ("--video a.avi", "must end in .gif or .mp4"),
        ("--video a.gif --fog 1", "fog=1 is not allowed"),
        ("--video a.gif --turn 5", "--turn cannot be used without a .html file"),
        ("--rerun 3 --turn 5", "--turn cannot be used with a --rerun that writes no page"),
        ("--overwrite", "--overwrite cannot be used without --out"),
        (f"{HLT} --megabytes 1", "--megabytes cannot be used with a contest's own replay"),
        ("--turn -3", "turn=-3 is not allowed"),
        ("--rerun 3 --play-on rule --debug", "--debug cannot be used with --play-on"),
        ("--play-on rule", "--play-on cannot be used without --rerun"),
        ("--rerun 999", "the game ends at turn 300"),
        ("gone.cgr", "gone.cgr: cannot read the replay"),
        ("gone.hlt", "no such replay file"),
        ("taken.html", "name its game with --env"),
        ("taken.html --env halite", "not a Halite III replay"),
        (f"{HLT} --rerun 3", "--rerun cannot be used with a contest's own replay"),
        (f"{HLT} --out a.cgr", "must end in one of .html, .gif, .mp4"),
    ],
    ids=lambda text: text[-20:],
)
def test_bad_input_gets_one_line_and_leaves_nothing(watch, flags, cause, capsys, tmp_path):
    Path("taken.html").write_text("mine")
    with pytest.raises(SystemExit) as stop:
        watch(flags)
    (line,) = [line for line in capsys.readouterr().err.splitlines() if not line.startswith("Compiling")]
    assert stop.value.code == 2 and cause in line
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]
