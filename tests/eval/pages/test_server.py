"""A server's pages in real headless Chromium."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import ImageColor
from playwright.sync_api import expect

import envs
from envs.core.scene import player_colour
from eval import remote, watch
from tests.envs.hosting import Site, hosted
from tests.envs.wires import eventually

HOSTILE = "</script><b>{{7*7}}"

expect.set_options(timeout=60_000)


@pytest.fixture
def tab(browser):
    tab, problems = browser.new_page(viewport={"width": 390, "height": 844}), []
    tab.on("pageerror", lambda error: problems.append(error))
    tab.on("console", lambda message: "Content Security Policy" in message.text and problems.append(message))
    yield tab
    tab.close()
    assert problems == []


@pytest.fixture(autouse=True)
def fresh_lists(monkeypatch):
    monkeypatch.setattr("eval.server.spectators._LIST_SECONDS", 0)


def watched(tab, folder, capsys):
    """Download the replay that a game's page links, and return what `eval.watch` prints of it."""
    with tab.expect_download() as download:
        tab.get_by_role("link", name="Download the replay").click()
    download.value.save_as(file := folder / download.value.suggested_filename)
    watch.main(watch.WatchConfig(file, out=(folder / "game.html",), open=False))
    return capsys.readouterr().out


def assert_same_end(tab, printed):
    tab.keyboard.press("End")
    expect(tab.locator("#scrubber")).to_have_value(tab.get_attribute("#scrubber", "max"))
    tab.wait_for_selector("body[aria-busy=false]")
    names, scores, ranks = (
        tab.locator(f"#players .{part}").all_text_contents() for part in ("name", "score", "rank")
    )
    for seat, (name, score, rank) in enumerate(zip(names, scores, ranks, strict=True)):
        assert f"Seat {seat}, {name}: score {score}, rank {rank.removeprefix('ends #')}" in printed


def test_a_vindinium_player_finds_its_colour_and_follows_its_game_to_the_replay(tab, tmp_path, capsys):
    with hosted("vindinium") as site:
        answer = json.loads(site.post("/api/training", key="k", name=HOSTILE, turns=12)[1])
        tab.goto(site.url)
        for seat, key in enumerate(tab.locator(".seat").all()):
            expect(key).to_have_css("background-color", f"rgb{ImageColor.getrgb(player_colour(seat))}")
        assert seat == 3 and site.get(f"{answer['viewUrl']}/replay")[0] == 404

        tab.get_by_role("link", name=HOSTILE).click()
        expect(tab.locator("#players [aria-current=true] .name")).to_have_text(HOSTILE)
        expect(tab.locator("#play")).to_have_text("Pause")
        tab.select_option("#speed", "8")
        for moves in range(4, 49, 4):
            site.post(answer["playUrl"], dir="North")
            if moves in (8, 36, 48):  # in the first block of steps, in the second, and at the end
                expect(tab.locator("#caption")).to_have_text(f"move {moves}/48")
        expect(tab.locator("#play")).to_have_text("Play")
        assert tab.locator("b").count() == 0
        assert_same_end(tab, watched(tab, tmp_path, capsys))


def test_the_vindinium_list_shows_who_waits_and_an_unknown_game_links_back_to_it(tab):
    with hosted("vindinium", wait=600) as site, site.connect() as waiting:
        waiting.sendall(b"POST /api/arena?key=k&name=early HTTP/1.1\r\nHost: x\r\nContent-Length: 0\r\n\r\n")
        assert tab.goto(f"{site.url}/nothing").status == 404
        tab.get_by_role("link", name="All games").click()
        expect(tab.locator("section", has_text="waiting for players").locator(".name")).to_have_text(
            ["early"]
        )


def test_a_snake_page_follows_the_game_when_a_player_joins(tab, tmp_path, capsys):
    with hosted("snake", tick=0.1) as site:
        tab.goto(f"{site.url}/board#seat=1")
        expect(tab.locator("#players .name")).to_have_text(["rule", "rule"])
        tab.select_option("#speed", "8")
        site.get("/game/", user="alpha")
        expect(tab.locator("#players [aria-current=true] .name")).to_have_text("alpha")
        assert "Seat 1, alpha: score" in watched(tab, tmp_path, capsys)


@pytest.mark.parametrize("name", [name for name in envs.registry.SOURCES if envs.scenario(name).game.wire])
def test_a_game_over_tcp_ends_in_the_viewer_with_a_replay(tab, tmp_path, capsys, name):
    scenario = envs.scenario(name, turns=24)
    scenario = scenario.replace(**scenario.game.wire.needs)
    with hosted(scenario.spec, wait=0, seed=None) as site:
        remote.play(scenario, "rule", site.url, patience=1000, say=[].append)
        eventually(lambda: site.said)
        tab.goto(site.url.pages)
        assert "127.0.0.1" not in tab.content()
        tab.get_by_role("link", name="Watch").click()
        assert_same_end(tab, watched(tab, tmp_path, capsys))


@pytest.mark.parametrize("reveals", [False, True])
@pytest.mark.parametrize("name", ["ants", "agario"])
def test_spectators_see_through_no_fog_and_learn_no_seed_unless_that_is_allowed(name, reveals):
    with hosted(f"{name}:turns=24", wait=0, reveal_fog=reveals) as site:
        pages = Site(site.url.pages, [])
        with site.connect() as client:
            client.recv(1)
            listed, (page, steps, replay) = (
                pages.get("/")[1],
                (pages.get(f"/1{end}") for end in ("", "/steps/0", "/replay")),
            )
            assert (
                ">running<" in listed and ('class="score"' in listed) == ('id="board"' in page[1]) == reveals
            )
            assert (steps[0], replay[0]) == (200 if reveals else 404, 404)
        eventually(lambda: ">over<" in pages.get("/")[1])
        assert 'id="board"' in pages.get("/1")[1]
        assert ("/1/replay" in pages.get("/")[1]) == reveals
        assert reveals or pages.get("/1/replay")[0] == 404


def test_a_halite_client_is_listed_for_as_long_as_it_waits():
    with hosted("halite", wait=600) as site:
        pages = Site(site.url.pages, [])
        with site.connect() as client:
            eventually(lambda: f"client {client.getsockname()[1]}" in pages.get("/")[1])
            assert "1 of 2 seats" in pages.get("/1")[1]
        eventually(lambda: "Nobody has joined" in pages.get("/")[1])


def test_many_vindinium_spectators_get_whole_pages_though_few_broadcasts_are_kept(monkeypatch):
    monkeypatch.setattr("eval.server.spectators.MAX_BROADCASTS", 1)
    with hosted("vindinium") as site, ThreadPoolExecutor(6) as threads:
        answers = [json.loads(site.post("/api/training", key="k", turns=10)[1]) for _ in range(2)]
        for answer in answers * 10:
            site.post(answer["playUrl"], dir="East")
        eventually(lambda: len(site.said) == 2)
        pages = list(threads.map(lambda answer: site.get(answer["viewUrl"]), answers * 6))
    assert pages == pages[:2] * 6 and pages[0] != pages[1] and pages[0][0] == 200
