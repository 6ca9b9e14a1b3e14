import hashlib
import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
import scipy.stats

import agents
from agents import loading, store
from agents.store.atomic import write_json
from envs import InputError
from eval import comparison, games, statistics
from eval.games import agent_specs
from eval.games.journal import Journal
from eval.statistics import Estimate


def test_every_agent_gets_the_scores_that_it_gets_alone(scenario):
    names, seeds = ["rule", "random"], [9, 3, 4]
    result = comparison.compare(scenario, names, seeds, threads=1)
    for name, entry in zip(names, result.entries, strict=True):
        alone = games.play(scenario, agents.load(name, scenario), seeds, threads=1)
        assert entry.name == name
        assert entry.scores[0].tolist() == alone.scores.tolist()
    assert result.seed_list == "9,3-4"


def test_progress_counts_every_game_once(scenario):
    ended = []
    comparison.compare(scenario, ["rule", "random"], range(1, 6), batch_size=2, progress=ended.append)
    assert sum(ended) == 10


def test_every_pair_is_compared_seed_by_seed(made_up):
    a, b = [1010, 2020, 3000, 3990, 5030], [1000, 2000, 3000, 4000, 5000]
    pairs = made_up({"a": a, "b": b, "c": b}).pairs
    assert [(pair.agent, pair.against, pair.wins, pair.ties, pair.losses) for pair in pairs] == [
        ("a", "b", 3, 1, 1),
        ("a", "c", 3, 1, 1),
        ("b", "c", 0, 5, 0),
    ]
    expected = tuple(scipy.stats.ttest_rel(a, b).confidence_interval())
    assert (pairs[0].difference.low, pairs[0].difference.high) == pytest.approx(expected)
    assert pairs[2].difference == Estimate(0, 0, 0)


def test_seats_are_averaged_before_the_interval_over_seeds(made_up):
    (standing,) = made_up({"a": [[[10, 0], [0, 10], [5, 5]]]}).standings
    assert standing.score == Estimate(5, 5, 5)
    assert standing.rank.value == pytest.approx(4 / 3)
    assert (standing.win_rate.value, standing.win_rate.low, standing.win_rate.high) == pytest.approx(
        (2 / 3, *scipy.stats.binomtest(2, 3).proportion_ci(method="wilson"))
    )


def test_a_group_that_never_won_might_still_win(made_up):
    (standing,) = made_up({"group": np.zeros((3, 30, 2))}).standings
    expected = scipy.stats.binomtest(0, 30).proportion_ci(method="wilson")
    assert (standing.win_rate.low, standing.win_rate.high) == pytest.approx(expected)


def test_a_group_is_one_entry_with_the_interquartile_mean_of_its_runs(made_up):
    maps = np.random.default_rng(0).integers(0, 10_000, 50)
    runs = maps + np.array([[100], [101], [102], [103], [104], [105], [106], [-5000]])
    result = made_up({"group": runs, "single": maps})
    expected = statistics.interquartile_mean(runs)
    assert result.standings[0].score == expected
    assert expected.value == pytest.approx(maps.mean() + 102.5)
    assert (result.pairs[0].difference.value, result.pairs[0].wins) == (pytest.approx(102.5), 50)


def test_a_groups_difference_is_paired_by_seed(made_up):
    maps = np.random.default_rng(0).integers(0, 10_000, 50)
    difference = made_up({"group": maps + np.array([[9], [10], [11]]), "single": maps}).pairs[0].difference
    assert 5 < difference.low < 10 < difference.high < 15


def test_a_pattern_or_a_repeated_label_makes_a_group(scenario, save_run, tmp_path):
    runs = [str(save_run(f"run-{number}", 100 * number)) for number in (1, 2, 3)]
    names = [f"all={tmp_path}/run-*", f"two={runs[0]}", "rule", f"two={runs[2]}"]
    entrants = agent_specs.load(scenario, names)
    assert {entrant.name: [origin.agent for origin in entrant.origins] for entrant in entrants} == {
        "all": runs,
        "two": [runs[0], runs[2]],
        "rule": ["rule"],
    }


def test_a_folder_whose_name_looks_like_a_label_or_pattern_is_that_folder(
    scenario, save_run, tmp_path, monkeypatch
):
    save_run("lr=0.1", 100), save_run("[x]", 200)
    monkeypatch.chdir(tmp_path)
    entrants = agent_specs.load(scenario, ["lr=0.1", "label=[x]"])
    assert [(entrant.name, entrant.origins[0].agent) for entrant in entrants] == [
        ("lr=0.1", "lr=0.1"),
        ("label", "[x]"),
    ]


def test_a_copy_of_a_run_does_not_count_as_another_run(scenario, save_run, tmp_path):
    shutil.copytree(save_run("run-1", 100), tmp_path / "run-2")
    with pytest.raises(InputError, match="holds one agent twice"):
        agent_specs.load(scenario, [f"group={tmp_path}/run-*"])
    with pytest.raises(InputError, match="holds one agent twice"):
        agent_specs.load(scenario, ["group=ga", f"group={loading.built_in(scenario)['ga']}"])


@pytest.mark.parametrize(("seeds", "cause"), [([], "at least one seed"), ([4, 4], "seed 4 is listed twice")])
def test_seeds_must_be_there_and_distinct(scenario, seeds, cause):
    with pytest.raises(InputError, match=cause):
        comparison.compare(scenario, ["rule"], seeds)


def test_the_summary_identifies_stored_agents_and_settings(scenario, save_run):
    run = save_run("run", 100)
    summary = comparison.summary(comparison.compare(scenario, [str(run), "rule:mine_at=7"], [1, 2]))
    stored, scripted = (agent["runs"][0] for agent in summary["agents"])
    assert stored["sha256"] == hashlib.sha256((run / store.BEST).read_bytes()).hexdigest()
    assert stored["command"] == "make <100>"
    assert (scripted["settings"]["mine_at"], scripted["sha256"]) == (7, None)
    assert (summary["format"], summary["settings"]["turns"]) == (1, 100)


def test_one_seed_gives_valid_json_without_intervals(made_up, tmp_path):
    write_json(tmp_path / "summary.json", comparison.summary(made_up({"a": [5], "b": [3]})))
    summary = json.loads((tmp_path / "summary.json").read_text(), parse_constant=pytest.fail)
    assert summary["agents"][0]["score"] == {"value": 5, "low": None, "high": None}
    assert summary["pairs"][0]["difference"] == {"value": 2, "low": None, "high": None}
    assert "win_rate" not in summary["agents"][0]


@pytest.mark.parametrize(
    ("module", "heavy"),
    [("eval.comparison.tables", "matplotlib torch scipy.stats"), ("eval.compare", "numba scipy")],
)
def test_imports_stay_light(module, heavy):
    code = f"import sys, {module}; print(*set(sys.argv) & set(sys.modules))"
    assert not subprocess.check_output([sys.executable, "-c", code, *heavy.split()]).strip()


def test_a_journal_spares_only_the_games_of_the_same_seeds(scenario, tmp_path, monkeypatch):
    def scores(seeds):
        journal = Journal(tmp_path / "games.journal")
        return comparison.compare(scenario, ["rule"], seeds, journal=journal).entries[0].scores.tolist()

    first, other = scores([1, 2]), scores([2, 1])
    assert other == [first[0][::-1]] != first
    monkeypatch.setattr(games, "play", lambda *_, **__: pytest.fail("a game was played again"))
    assert (scores([1, 2]), scores([2, 1])) == (first, other)
