from xml.etree import ElementTree

import numpy as np
import pytest

from envs import InputError
from eval import figures, statistics
from eval.figures import Curve

PLOTS = [figures.distributions, figures.score_against_map, figures.moving_average]


def test_the_moving_average_takes_16_maps_in_order_of_their_measure(made_up):
    scores = np.random.default_rng(1).integers(9000, size=500)
    result = made_up({"a": scores})
    order, kernel = np.argsort(result.map_measures), np.full(16, 1 / 16)
    (axes,) = figures.moving_average(result).axes
    assert axes.lines[0].get_xdata() == pytest.approx(
        np.convolve(result.map_measures[order], kernel, "valid")
    )
    assert axes.lines[0].get_ydata() == pytest.approx(np.convolve(scores[order], kernel, "valid"))
    assert axes.get_xlabel() == "Mean halite per cell"


def test_the_scatter_pairs_each_score_with_its_map(made_up):
    result = made_up({"a": [5, 6, 7]})
    points = figures.score_against_map(result).axes[0].lines[0].get_xydata()
    assert set(map(tuple, points)) == set(zip(result.map_measures, [5, 6, 7], strict=True))


def test_a_window_needs_more_maps_than_it_holds(made_up):
    with pytest.raises(InputError, match="window of 16 maps over 5"):
        figures.moving_average(made_up({"a": range(5)}))


@pytest.mark.parametrize("plot", PLOTS)
def test_names_stay_text_in_figures(made_up, plot):
    names = ["_hidden", r"$\nothing{$", "<b>&", "名前"]
    picture = figures.svg(plot(made_up({name: range(20) for name in names})))
    assert set(names) <= set(ElementTree.fromstring(picture).itertext())


def test_learning_curves_keep_a_colour_for_each_name_and_draw_bands():
    scores = np.random.default_rng(0).normal(100, 10, (3, 4))
    curve, plain = Curve.across_runs([1, 2, 3, 4], scores), Curve([1, 2], [5, 6])
    last = statistics.interquartile_mean(scores[:, 3:])
    assert (curve.values[3], curve.low[3], curve.high[3]) == (last.value, last.low, last.high)

    figure = figures.learning_curves({"A": {"x": plain, "y": curve}, "B": {"y": plain}}, levels={"rule": 50})
    first, second = figure.axes
    assert first.lines[0].get_color() != first.lines[1].get_color() == second.lines[0].get_color()
    assert (len(first.collections), len(second.collections)) == (1, 0)
    assert [text.get_text() for text in figure.legends[0].get_texts()] == ["x", "y", "rule"]
    assert figures.png(figure).startswith(b"\x89PNG")
