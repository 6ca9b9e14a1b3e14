import numpy as np
import pytest
import scipy.stats

from envs import InputError
from eval import statistics
from eval.statistics import Estimate


def test_a_mean_has_students_interval():
    values = np.random.default_rng(0).normal(10, 3, 12)
    estimate = statistics.mean(values)
    assert estimate.value == pytest.approx(values.mean())
    assert (estimate.low, estimate.high) == pytest.approx(
        tuple(scipy.stats.ttest_1samp(values, 0).confidence_interval())
    )


def test_one_value_has_no_interval():
    assert statistics.mean([7]) == Estimate(7)
    assert not Estimate(7).excludes_zero


def test_equal_values_have_an_interval_of_no_width():
    assert statistics.mean([7, 7, 7]) == Estimate(7, 7, 7)
    assert statistics.interquartile_mean(np.full((5, 9), 7)) == Estimate(7, 7, 7)


@pytest.mark.parametrize("runs", range(1, 10))
def test_the_interquartile_mean_trims_runs_and_not_maps(runs):
    scores = np.random.default_rng(runs).exponential(100, (runs, 30))
    expected = scipy.stats.trim_mean(scores.mean(axis=1), 0.25)
    assert statistics.interquartile_mean(scores).value == pytest.approx(expected)


def test_the_bootstrap_of_one_run_agrees_with_scipy():
    scores = np.random.default_rng(0).normal(100, 20, (1, 400))
    estimate = statistics.interquartile_mean(scores)
    expected = scipy.stats.bootstrap(tuple(scores), np.mean, method="percentile", rng=0).confidence_interval
    assert (estimate.low, estimate.high) == pytest.approx(tuple(expected), abs=0.2)


def test_the_bootstrap_resamples_runs_as_well_as_seeds():
    values = np.arange(6.0)
    for scores in np.tile(values, (6, 1)), np.tile(values, (6, 1)).T:
        estimate = statistics.interquartile_mean(scores)
        assert estimate.low < estimate.value - 1 and estimate.value + 1 < estimate.high


def test_a_groups_draws_do_not_depend_on_its_company():
    first, second = np.random.default_rng(0).integers(1000, size=(2, 3, 40))
    assert np.array_equal(statistics.bootstrap([first])[0], statistics.bootstrap([second, first])[1])


@pytest.mark.parametrize("runs", [3, 5, 10])
def test_intervals_of_few_runs_hold_the_truth_about_as_often_as_they_claim(runs, monkeypatch):
    monkeypatch.setattr(statistics, "RESAMPLES", 400)
    random = np.random.default_rng(runs)
    trials = [random.normal(0, 1, (runs, 1)) + random.normal(0, 0.5, (1, 20)) for _ in range(300)]
    misses = sum(statistics.interquartile_mean(scores).excludes_zero for scores in trials)
    assert 0.01 < misses / len(trials) < 0.10


@pytest.mark.parametrize("scores", [[1, 2], [[]], [[1, 2], [3]], [[1, np.nan]], [["a"]]])
def test_scores_that_are_no_table_of_numbers_are_refused(scores):
    with pytest.raises(InputError, match="runs x seeds"):
        statistics.interquartile_mean(scores)


@pytest.mark.parametrize("wins", [0, 5, 12])
def test_a_win_rate_has_wilsons_interval(wins):
    estimate = statistics.bounded_mean(np.arange(12) < wins, 0, 1)
    expected = scipy.stats.binomtest(wins, 12).proportion_ci(method="wilson")
    assert (estimate.value, estimate.low, estimate.high) == pytest.approx((wins / 12, *expected))
