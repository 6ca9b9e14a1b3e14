from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.text import Text

from envs import InputError
from eval import figures, statistics
from eval.figures import Curve, lettering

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


def test_a_violin_reaches_from_the_worst_game_to_the_best_and_means_say_that_they_are(made_up):
    result = made_up({"a": [[[0, 90], [40, 50], [10, 20]]]})
    (axes,) = figures.distributions(result).axes
    outline = axes.collections[0].get_paths()[0].vertices[:, 0]
    assert (outline.min(), axes.lines[1].get_xdata()[0], outline.max()) == (0, 20, 90)
    assert figures.score_against_map(result).axes[0].get_ylabel() == "Score, mean over the 2 seats"


@pytest.fixture
def install(monkeypatch):
    """Pretend that only some of matplotlib's own fonts are installed."""

    def only(*families):
        files = [font_manager.findfont(font_manager.FontProperties(family=[name])) for name in families]
        monkeypatch.setattr(lettering, "_font_files", lambda: files)
        lettering.fonts_for.cache_clear()

    yield only
    lettering.fonts_for.cache_clear()


@pytest.fixture
def drawn(monkeypatch):
    """The texts of the figure that was last saved, by their content."""
    texts, save = {}, Figure.savefig

    def note(figure, *arguments, **options):
        save(figure, *arguments, **options)
        texts.clear()
        texts.update({text.get_text(): text for text in figure.findobj(Text)})

    monkeypatch.setattr(Figure, "savefig", note)
    return texts


@pytest.mark.parametrize("plot", [figures.distributions, figures.moving_average])
def test_a_png_takes_letters_from_any_installed_font_and_spells_the_others(made_up, install, drawn, plot):
    install("Last Resort High-Efficiency", "STIXGeneral")  # the first has only boxes, the second one kana
    figure = plot(made_up({"の": range(20), "v2-名前": range(20)}))
    figures.png(figure)
    assert drawn["の"].get_fontfamily() == ["sans-serif", "STIXGeneral"]
    assert "v2-[1]" in drawn and "No installed font can write these in full:\n[1] U+540D U+524D" in drawn
    assert not set("名前") & set("".join(drawn))
    assert "v2-名前" in figures.svg(figure).decode()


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
