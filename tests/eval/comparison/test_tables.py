import io

import numpy as np
import pytest
from rich.console import Console

from eval.comparison import tables


def shown(result, width=80, **options):
    console = Console(file=io.StringIO(), width=width, **options)
    tables.show(result, console)
    return console.file.getvalue()


def test_the_best_agent_comes_first_and_differences_are_its_leads(made_up):
    lines = [line.split() for line in shown(made_up({"a": [1000, 1000], "b": [3000, 3000]})).splitlines()]
    assert [line for line in lines if line[:1] in (["a"], ["b"])] == [
        ["b", "3,000", "3,000", "to", "3,000"],
        ["a", "1,000", "1,000", "to", "1,000"],
        ["b", "vs", "a", "+2,000", "+2,000", "to", "+2,000", "2/0/0"],
    ]


@pytest.mark.parametrize("soft_wrap", [False, True])
@pytest.mark.parametrize("width", [20, 50, 80])
def test_no_number_or_name_is_cut_at_any_width(made_up, width, soft_wrap):
    scores = np.random.default_rng(0).integers(0, 10**7, (2, 3000))
    result = made_up({"Q" * 100: scores[0], "other": scores[1]})
    text = shown(result, width, soft_wrap=soft_wrap)
    for row in (*tables.score_table(result).rows, *tables.pair_table(tables.pairs_best_first(result)).rows):
        assert all(cell in text for cell in row[1:])
    assert text.count("Q") == 200
    assert max(map(len, text.splitlines())) <= 80


def test_a_small_difference_keeps_its_decimals_beside_large_ones(made_up):
    assert "+0.50" in shown(made_up({"a": [5000, 5001], "b": [5000, 5000], "c": [0, 0]}))


def test_names_are_not_markup(made_up):
    assert "[/bold]:smile:" in shown(made_up({"[/bold]:smile:": [1, 2]}))


def test_ranks_and_win_rates_show_only_with_several_seats(made_up):
    assert "Rank" not in shown(made_up({"a": [1, 2]}))
    assert "75.0%" in shown(made_up({"a": [[[1, 0], [1, 1]]]}))


def test_seeds_that_agents_may_have_met_are_pointed_out(made_up):
    assert "trained" not in shown(made_up({"a": [1, 2]}, first_seed=499_998))
    assert "trained" in shown(made_up({"a": [1, 2]}, first_seed=499_999))
