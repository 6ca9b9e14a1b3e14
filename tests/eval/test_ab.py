import json
import runpy
import shlex
import sys

import numpy as np
import pytest

import agents
import envs
from eval import games, trial
from eval.games.matches import play_matches
from eval.games.runner import Runner, gather
from tests.envs import toy

pytestmark = pytest.mark.filterwarnings("ignore:.*found in sys.modules")


@pytest.fixture(autouse=True)
def toy_game():
    with toy.registered():
        yield


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(flags):
        monkeypatch.setattr(sys, "argv", ["ab", *shlex.split(flags)])
        try:
            runpy.run_module("eval.ab", run_name="__main__", alter_sys=True)
        except SystemExit as stop:
            return stop.code
        return 0

    return run


@pytest.mark.parametrize(
    ("flags", "verdict", "status"),
    [
        ("rule random", "better", 0),
        ("random rule", "worse", 1),
        ("rule rule --margin 5%", "same", 0),
        ("rule rule --margin 5% --require-better", "same", 1),
        ("rule rule --seeds 1-20", "undecided", 3),
    ],
)
def test_the_exit_status_follows_the_verdict(run, tmp_path, flags, verdict, status):
    assert run(f"{flags} --env halite-solo:turns=100 --out test") == status
    assert json.loads((tmp_path / "test" / "verdict.json").read_text())["verdict"] == verdict


@pytest.mark.parametrize(
    "flags",
    [
        "rule",
        "rule nobody",
        "rule rule --margin lots",
        "rule rule --margin=-1",
        "rule rule --error-rate 0",
        "rule rule --measure rank",
        "rule rule --opponents rule",
        "rule rule --threads 0",
    ],
)
def test_bad_input_gets_one_line_and_leaves_no_folder(run, tmp_path, capsys, flags):
    assert run(f"{flags} --out test") == 2
    assert len(capsys.readouterr().err.splitlines()) == 1 and not list(tmp_path.iterdir())


def test_an_agents_exception_does_not_pass_for_a_verdict(run, monkeypatch, capsys):
    monkeypatch.setattr("agents.random.RandomAgent.act", lambda *_: 1 / 0)
    assert run("random rule") == 2
    assert "ZeroDivisionError" in capsys.readouterr().err


def test_a_candidate_that_crashes_is_worse_and_its_stderr_is_kept(run, tmp_path, capsys):
    assert (
        run("'mine=exec:echo oh no >&2; exit 3' rule --opponents old=rule --env halite:turns=6 --out test")
        == 1
    )
    record = json.loads((tmp_path / "test" / "verdict.json").read_text())
    assert (
        len(record["faults"])
        == record["games"] / 2
        == (tmp_path / "test" / "faults.log").read_text().count("\noh no")
    )
    printed = capsys.readouterr().out
    assert "rule beats mine on" in printed and "against old." in printed
    assert f"mine was put out by a fault {len(record['faults'])} times" in printed


def test_the_finding_is_the_same_for_any_batch_size(scenario):
    findings = {
        trial.run(scenario, "rule:return_at=200", "rule", range(1, 500), batch_size=size).finding
        for size in (7, 512)
    }
    assert len(findings) == 1 and findings.pop().verdict != "undecided"


@pytest.mark.parametrize("players", [2, 3])
@pytest.mark.parametrize("opponents", [(), ("rule",)])
def test_each_side_is_measured_alone_in_every_seat(players, opponents):
    scenario = envs.scenario("toy", players=players)
    found = trial.run(scenario, "random", "rule", range(1, 4), opponents=opponents, measure="score").finding
    means = [
        games.play(
            scenario, agents.load(own, scenario), range(1, 4), opponents=opponents or other
        ).scores.mean()
        for own, other in (("random", "rule"), ("rule", "random"))
    ]
    assert [found.candidate, found.baseline] == pytest.approx(means)


def test_swapped_seats_cancel_the_advantage_of_a_seat():
    finding = trial.run(envs.scenario("toy:players=3,in_turn=true"), "rule", "rule", range(1, 999)).finding
    assert (finding.verdict, finding.candidate, finding.baseline) == ("same", 50, 50)


def test_mixed_agents_play_as_they_would_in_a_batch_of_their_own():
    scenario, seeds = envs.scenario("toy:players=3"), np.arange(1, 5)
    players = [toy.Counter(scenario, view="compact", frames=2), agents.load("random", scenario)]
    seating = np.repeat([[0, 1, 1], [1, 0, 0]], 4, axis=0)
    _, scores, _ = gather(
        play_matches(scenario, players, np.tile(seeds, 2), seating, Runner(batch_size=5))
    ).columns
    for first, (own, other) in zip((0, 4), (players, players[::-1]), strict=True):
        alone = games.play(scenario, own, seeds, opponents=other)
        assert np.array_equal(scores[first : first + 4, 0], alone.scores[:, 0])
        assert np.array_equal(scores[first : first + 4, 1:], alone.opponent_scores[:, 0])
