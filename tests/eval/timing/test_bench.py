import itertools
import json
from unittest.mock import create_autospec

import pytest

import agents
import envs
from envs import InputError
from envs.api.gym import GymEnv
from eval import report
from eval.bench import BenchConfig, main
from eval.timing import growth, interfaces, leaks, policies, recorded, stepping
from eval.timing.tasks import with_boards
from tests.envs import toy

INTERFACES = ("batch", "make_vec", "sb3", "gym", "parallel", "aec")


def measured(tmp_path, *arguments, repeats=1, **flags):
    main(BenchConfig(*arguments, repeats=repeats, json=tmp_path / "speed.json", **flags))
    return json.loads((tmp_path / "speed.json").read_text())


def test_every_interface_is_timed_with_its_own_observation_size(tmp_path, capsys):
    timings = measured(tmp_path, "halite-solo:turns=20,view=compact", INTERFACES, games=4)["timings"]
    assert [(row["interface"], row["games"], row["row_bytes"]) for row in timings if row["threads"] == 1] == [
        ("batch", 4, 0),
        ("batch", 4, 96),
        ("make_vec", 4, 384),
        ("sb3", 4, 384),
        ("gym", 1, 384),
        ("parallel", 1, 384),
        ("aec", 1, 384),
    ]
    assert all(row["peak_bytes"] > row["games"] * 32 * 32 for row in timings)
    assert "make_vec" in capsys.readouterr().out


def test_a_policy_is_timed_in_its_interfaces_and_each_kind_of_model_in_a_batch(tmp_path, monkeypatch):
    monkeypatch.setattr(policies, "find_spec", lambda _: None)  # an export takes seconds
    monkeypatch.setattr(policies, "_CALLS", 30)
    rows = measured(tmp_path, "halite-solo:turns=20", ("policies",))["policies"]
    assert [row["interface"] for row in rows] == ["batch", "make_vec", "gym", "parallel", "batch", "batch"]


def test_a_step_is_timed_alone_and_with_whole_boards():
    timings = list(with_boards(envs.scenario("halite-solo:turns=20"), repeats=1))
    assert [timing.task.partition(", ")[2] for timing in timings] == [
        "alone",
        "with states()",
        "with boards()",
    ]


def test_fleets_replay_games_in_which_ships_sail(tmp_path):
    timings = measured(tmp_path, "halite:view=compact", ("batch",), games=1)["timings"]
    assert min(row["rows"] for row in timings) > 20


@pytest.mark.parametrize("spec", ["toy", "toy:in_turn=true"])
def test_one_decision_at_a_time_plays_the_recorded_games(spec):
    with toy.registered():
        scenario = envs.scenario(spec)
        script = recorded.record(scenario, 1, "random", one_seat=True)
        match = envs.batch(spec, seed=recorded.first_seeds(1), opponents=recorded.OPPONENTS)
        for actions in script.actions:
            finished = match.step(actions)[2]
        env = envs.sb3_vec_env(spec, opponents=recorded.OPPONENTS, seed=recorded.STREAM)
        env.reset()
        infos = [env.step(actions)[3] for actions in script.by_decision(1)]
        assert infos[-1][0]["score"] == finished.score[0] > 0
        assert interfaces.aec(scenario, recorded.record(scenario, 1, "random")).steps > 0


def test_a_vector_environment_is_timed_against_the_opponents_that_were_recorded(tmp_path, monkeypatch):
    loaded, load = [], agents.load
    monkeypatch.setattr(agents, "load", lambda name, *args: loaded.append(name) or load(name, *args))
    measured(tmp_path, "snake:turns=5", ("make_vec",), games=2, player="idle", opponents="rule")
    assert {*loaded} == {"idle", "rule"} and loaded.count("rule") > 1


def test_the_simulator_is_timed(tmp_path):
    with toy.registered():
        rows = measured(tmp_path, "toy", ("simulator",), games=4)["simulator"]
    assert [row["games"] for row in rows] == [4] * 4 and "rollout(40)" in rows[2]["task"]


def test_each_bot_is_timed(tmp_path):
    with toy.registered():
        tasks = measured(tmp_path, "toy", ("tasks",))["tasks"]
    assert [task["task"].partition(",")[0] for task in tasks][:3] == ["random", "rule", "evaluating rule"]


def test_growth_is_set_against_the_work_that_was_done(tmp_path, monkeypatch):
    monkeypatch.setattr(growth, "SEEDS", 3)
    monkeypatch.setattr(growth, "TEST_SEEDS", 3)
    monkeypatch.setattr(report, "write", create_autospec(report.write))
    rows = measured(tmp_path, "halite-solo:turns=20", ("growth",), games=2)["growth"]
    tasks = ["batch", "batch", "replay", "eval.compare", "eval.arena", "eval.ab"]
    assert [row["task"].partition(",")[0] for row in rows] == tasks
    assert [row["work"] for row in rows] == pytest.approx([10] * 6, rel=0.05)


def test_a_leak_shows_as_gained_memory(tmp_path, monkeypatch):
    kept, step = [], GymEnv.step
    calls = itertools.count()

    def leaking(env, action):
        if next(calls) % 2000 == 0:
            kept.append(b"x" * 2**26)
        return step(env, action)

    monkeypatch.setattr(leaks, "STEPS", dict.fromkeys(leaks.STEPS, 4000))
    monkeypatch.setattr(GymEnv, "step", leaking)
    results = measured(tmp_path, "halite-solo:turns=20", ("leaks",), repeats=BenchConfig.repeats)
    rows = {row["interface"]: row for row in results["leaks"]}
    assert list(rows) == list(leaks.STEPS) and all(row["steps"] > 3000 for row in rows.values())
    assert rows["gym"]["gained_bytes"] > 2**26


def test_an_interrupted_benchmark_keeps_its_finished_tables(tmp_path, monkeypatch):
    def interrupted(scenario, player):
        raise KeyboardInterrupt
        yield

    monkeypatch.setattr(leaks, "measure", interrupted)
    with pytest.raises(KeyboardInterrupt):
        measured(tmp_path, "halite-solo:turns=20,view=compact", ("batch", "leaks"), games=4)
    assert json.loads((tmp_path / "speed.json").read_text())["timings"][0]["interface"] == "batch"


def test_an_existing_file_is_not_overwritten(tmp_path):
    (tmp_path / "speed.json").write_text("mine")
    with pytest.raises(InputError, match="must be a new file"):
        main(BenchConfig(json=tmp_path / "speed.json"))
    assert (tmp_path / "speed.json").read_text() == "mine"


@pytest.mark.parametrize(
    "flags", [{"games": 4}, {"player": "random"}, {"large": "snake:snakes=9"}, {"opponents": "rule"}]
)
def test_a_flag_that_the_chosen_parts_would_ignore_is_refused(flags):
    with pytest.raises(envs.InputError, match="has no effect"):
        main(BenchConfig("snake", ("tasks",), **flags))


@pytest.mark.parametrize("spec", ["toy", "toy:in_turn=true"])
def test_fixed_agents_are_timed_on_the_same_games(spec, monkeypatch):
    games = []
    for name in "parallel_env", "aec_env":
        make = getattr(envs, name)
        monkeypatch.setattr(envs, name, lambda *a, make=make, **k: games.append(make(*a, **k)) or games[-1])
    with toy.registered():
        timings = list(stepping.measure(envs.scenario(spec), ("parallel", "aec"), 1, "random", 1))
    assert [timing.interface.endswith(" places") for timing in timings] == [False, True, False, True]
    assert len({game.state().tobytes() for game in games}) == 1
