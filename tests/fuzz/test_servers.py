"""Requests to the HTTP servers, which run in a thread of this process."""

import json
from urllib.parse import quote, urlencode

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.envs.hosting import hosted
from tests.fuzz.mutation import damaged, encoded, fuzzed, mostly, texts, trees
from tests.fuzz.test_maps import VINDINIUM

FORM = {"Content-Type": "application/x-www-form-urlencoded"}
HURRIED = {"rate": 100_000, "max_per_address": 256}


def forms(**fields):
    changed = trees(fields).map(
        lambda form: urlencode({key: encoded(str(form[key])) for key in form}).encode()
    )
    return mostly(changed, damaged(urlencode(fields).encode()))


@pytest.fixture(scope="module")
def vindinium():
    with hosted("vindinium:turns=8,size=8", patience=0.05, wait=0, max_games=256, **HURRIED) as site:
        yield site


@pytest.fixture(scope="module")
def snake():
    with hosted("snake:width=20,height=20,walls=1,balance=30", tick=0.02, patience=0.01, **HURRIED) as site:
        yield site


@fuzzed(60)
@given(
    path=st.sampled_from(["/api/training"] * 3 + ["/api/arena"]),
    start=forms(key="key", name="name", turns="2", map=VINDINIUM),
    move=forms(dir="North"),
    elsewhere=texts("events/game/api/0/play"),
)
def test_vindinium_answers_any_request_without_an_error_of_its_own(vindinium, path, start, move, elsewhere):
    status, text = vindinium.ask("POST", path, start, FORM)
    assert status in (200, 400, 413)
    if status == 200:
        assert vindinium.ask("POST", json.loads(text)["playUrl"], move, FORM)[0] in (200, 400, 404, 413)
    assert vindinium.ask("GET", f"/x{quote(encoded(elsewhere))[:9000]}")[0] in (404, 405)
    assert not [line for line in vindinium.said if "failed" in line]


@fuzzed(60)
@given(join=forms(user="name"), number=st.integers(0, 10**6), move=forms(move="l/_", humanbot="true"))
def test_snake_answers_any_request_without_an_error_of_its_own(snake, join, number, move):
    def ask(query):
        status, text = snake.ask("GET", f"/game/?{quote(query, safe='=&%+')[:9000]}")
        assert status == 200
        return [json.loads(line) for line in text.splitlines()]

    ask(join)
    session = ask(f"user=user{number}")[0].get("session", "")
    ask(f"user=user{number}&session={session}&".encode() + move)
