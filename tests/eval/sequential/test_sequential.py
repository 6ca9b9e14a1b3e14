from collections import Counter

import numpy as np
import pytest

from eval.sequential import Margin, Verdict, judge

TESTS, SEEDS = 1000, 2000

EQUAL_AGENTS = {
    "normal": lambda random: random.normal(6000, 900, SEEDS),
    "skewed": lambda random: random.lognormal(6, 1.5, SEEDS),
    "wins": lambda random: 100.0 * (random.random(SEEDS) < 0.5),
    "rare crashes": lambda random: 6000.0 * (random.random(SEEDS) > 0.02),
}


def verdicts(draw, margin, error_rate=0.05):
    random = np.random.default_rng(0)
    return Counter(judge(*draw(random), margin, error_rate).verdict for _ in range(TESTS))


@pytest.mark.parametrize("error_rate", [0.05, 0.2])
@pytest.mark.parametrize("kind", EQUAL_AGENTS)
def test_equal_agents_are_told_apart_no_more_often_than_the_error_rate(kind, error_rate):
    draw = EQUAL_AGENTS[kind]
    found = verdicts(lambda random: (draw(random), draw(random)), Margin(0), error_rate)
    assert found[Verdict.BETTER] + found[Verdict.WORSE] <= error_rate * TESTS


def crashing(rate):
    return lambda random: 6000 / (1 - rate) * (random.random(SEEDS) > rate)


MEAN_6000 = {
    **{f"crashes in {rate:.1%}": crashing(rate) for rate in (0.003, 0.01, 0.03, 0.5)},
    "exponential": lambda random: random.exponential(6000, SEEDS),
    "log-normal": lambda random: 6000 * random.lognormal(-(1.5**2) / 2, 1.5, SEEDS),
}


@pytest.mark.parametrize("kind", MEAN_6000)
def test_skewed_scores_pass_for_worse_or_better_than_steady_ones_within_the_error_rate(kind):
    found = verdicts(lambda random: (MEAN_6000[kind](random), np.full(SEEDS, 6000)), Margin(0), 0.01)
    assert found[Verdict.BETTER] + found[Verdict.WORSE] <= 0.01 * TESTS


@pytest.mark.parametrize("error_rate", [0.5, 0.05, 0.01, 1e-3, 1e-6])
@pytest.mark.parametrize("rate", [0.001, 0.01, 0.03, 0.1, 0.5, 0.8])
def test_the_chance_of_a_false_verdict_from_crashes_is_within_every_error_rate(rate, error_rate):
    """Exactly, over all orders of games with up to one crash, or up to one game without."""
    rare, seeds = min(rate, 1 - rate), round(20 / min(rate, 1 - rate))
    usual, unusual = (6000 / (1 - rate), 0) if rate <= 0.5 else (0, 6000 / (1 - rate))
    scores, baseline = np.full(seeds, usual, float), np.full(seeds, 6000)
    without = judge(scores, baseline, Margin(0), error_rate).pairs
    scores[0] = unusual
    with_one = max(judge(scores, baseline, Margin(0), error_rate).pairs, without)
    assert (1 - rare) ** without + without * rare * (1 - rare) ** (with_one - 1) <= error_rate


def test_a_known_bound_needs_no_wait_and_keeps_the_error_rate():
    assert judge(np.full(99, 100), np.zeros(99), Margin(5), 0.05, bound=100).pairs < 10
    random = np.random.default_rng(0)
    ranks = (100.0 * (random.random(SEEDS) < 0.01) for _ in range(TESTS))
    found = Counter(judge(own, np.ones(SEEDS), Margin(0), 0.05, bound=100).verdict for own in ranks)
    assert found[Verdict.UNDECIDED] >= 0.95 * TESTS


def test_no_difference_means_an_interval_within_the_margin():
    random = np.random.default_rng(0)
    for _ in range(20):
        baseline = random.normal(6000, 2000, SEEDS)
        finding = judge(baseline + random.normal(0, 100, SEEDS), baseline, Margin(1, True), 0.05)
        assert finding.verdict == Verdict.SAME
        assert max(-finding.difference.low, finding.difference.high) < finding.baseline / 100


@pytest.mark.parametrize("rate", [0.011, 0.03])
def test_a_rare_failure_just_past_the_margin_is_not_passed_as_no_difference(rate):
    baseline = np.full(SEEDS, 6000)
    found = verdicts(lambda random: (baseline * (random.random(SEEDS) > rate), baseline), Margin(1, True))
    assert found[Verdict.SAME] <= 0.05 * TESTS and not found[Verdict.BETTER]


def test_a_gain_just_past_the_margin_is_not_passed_as_no_difference():
    found = verdicts(lambda random: random.normal([[6061], [6000]], 300, (2, SEEDS)), Margin(60))
    assert found[Verdict.SAME] <= 0.05 * TESTS and found[Verdict.BETTER] >= 0.95 * TESTS


def test_the_verdict_does_not_change_when_more_pairs_follow():
    candidate, baseline = np.random.default_rng(1).normal([[90], [100]], 30, (2, SEEDS))
    finding = judge(candidate, baseline, Margin(1), 0.05)
    assert finding.verdict == Verdict.WORSE and finding.difference.high < 0
    assert finding.candidate == pytest.approx(candidate[: finding.pairs].mean())
    assert judge(candidate[: finding.pairs], baseline[: finding.pairs], Margin(1), 0.05) == finding
    early = judge(candidate[: finding.pairs - 1], baseline[: finding.pairs - 1], Margin(1), 0.05)
    assert early.verdict == Verdict.UNDECIDED


def test_one_pair_decides_nothing():
    finding = judge(np.array([1000]), np.array([0]), Margin(1), 0.05)
    assert (finding.verdict, finding.difference.low) == (Verdict.UNDECIDED, None)
