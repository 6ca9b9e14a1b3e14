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
