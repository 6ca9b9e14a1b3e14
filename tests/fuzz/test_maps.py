import gzip
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import envs
from tests.fuzz.engine import Onlooker, play_a_little, views
from tests.fuzz.mutation import damaged, encoded, fuzzed, may_refuse, mostly, texts

ANTS = "# two colonies\nrows 9\ncols 10\nplayers 2\nscore 1 1\n" + "".join(
    f"m {row}\n" for row in [".%....%...", "..0....1..", ".a*...b*..", "%...%%...%", *["." * 10] * 5]
)
VINDINIUM = "@1  ##  $1@4\n  $-[][]$-  \n##        ##\n            \n  $-[][]$2  \n@2  ##    @3\n"
SAMPLES = {"ants": ANTS, "vindinium": VINDINIUM}


def play_on(content, game, **settings):
    Path("map").write_bytes(content)
    scenario = envs.scenario(game, map="map", **settings)
    play_a_little(scenario, Onlooker(scenario))


@pytest.mark.parametrize("game", SAMPLES)
def test_the_samples_are_good(game):
    play_on(SAMPLES[game].encode(), game)


@pytest.mark.parametrize("game", SAMPLES)
@fuzzed(100)
@given(data=st.data())
def test_a_changed_map_is_played_or_refused(game, data):
    packed = gzip.compress(SAMPLES[game].encode(), mtime=0)
    content = data.draw(mostly(texts(SAMPLES[game]).map(encoded), damaged(packed)))
    with may_refuse():
        play_on(content, game)


@st.composite
def drawn(draw, width, height, grounds, things):
    """Rows of one kind of ground, with the things and a few other tiles at any places."""
    tiles = [draw(st.sampled_from(grounds))] * (width * height)
    things = [*things, *draw(st.lists(st.sampled_from(grounds), max_size=12))][: len(tiles)]
    places = st.lists(st.integers(0, len(tiles) - 1), min_size=len(things), max_size=len(things), unique=True)
    for place, thing in zip(draw(places), things, strict=True):
        tiles[place] = thing
    return ["".join(tiles[at : at + width]) for at in range(0, len(tiles), width)]


@fuzzed(40)
@given(data=st.data(), players=st.sampled_from([2, 3, 10]), staged=st.booleans(), view=views("ants"))
def test_any_ants_map_is_played_or_refused(data, players, staged, view):
    """Each player's part is a copy of the first, so that the map is fair."""
    width, height = data.draw(st.sampled_from([5, 7, 13])), data.draw(st.sampled_from([9, 10, 17]))
    things = data.draw(st.sampled_from(["0", "00a", "A", "a", "", "0" * 12]))
    part = data.draw(drawn(width, height, "....%*a", things))
    owners = [str.maketrans("0aA", f"{p}{chr(ord('a') + p)}{chr(ord('A') + p)}") for p in range(players)]
    rows = "".join(f"m {''.join(map(row.translate, owners))}\n" for row in part)
    text = f"rows {height}\ncols {width * players}\nplayers {players}\n{rows}"
    with may_refuse():
        play_on(text.encode(), "ants", staged=staged, food=data.draw(st.booleans()), view=view)


@fuzzed(40)
@given(data=st.data(), size=st.sampled_from([2, 3, 5, 9, 17, 31]), view=views("vindinium"))
def test_any_vindinium_map_is_played_or_refused(data, size, view):
    rows = data.draw(drawn(size, size, ["  ", "  ", "##", "[]", "$-", "$1", "$4"], ["@1", "@2", "@3", "@4"]))
    with may_refuse():
        play_on("\n".join(rows).encode(), "vindinium", view=view)
