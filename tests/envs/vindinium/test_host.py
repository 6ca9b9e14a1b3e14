import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

import agents
import envs
from envs.vindinium import ratings, replay
from envs.vindinium.protocol import Player
from eval import games, remote
from tests.envs.hosting import hosted
from tests.envs.wires import eventually

MAP = "@1  $-@4\n  []    \n        \n@2    @3"
STEADY = "tests.envs.hosting:Steady"


def begin(site, path="/api/training", **form):
    status, text = site.post(path, **{"key": "secret"} | form)
    assert status == 200, text
    return json.loads(text)


def move(site, answer, direction="Stay"):
    status, text = site.post(answer["playUrl"], dir=direction)
    assert status == 200, text
    return json.loads(text)


def to_the_end(site, answer):
    while not answer["game"]["finished"]:
        answer = move(site, answer)
    return answer


def test_a_training_game_goes_as_on_the_original():
    with hosted("vindinium") as site:
        first = begin(site, turns=2, map=MAP)
        game = first["game"]
        assert list(first) == ["game", "hero", "token", "viewUrl", "playUrl"]
        assert (game["turn"], game["maxTurns"], game["board"]["tiles"]) == (0, 8, MAP.replace("\n", ""))
        assert first["hero"] == game["heroes"][0] and first["hero"]["elo"] == 1200
        assert "userId" not in game["heroes"][1] and "secret" not in json.dumps(first)
        assert first["playUrl"] == f"{site.url}/api/{game['id']}/{first['token']}/play"

        second = move(site, first, " sOuTh ")
        assert (second["game"]["turn"], second["hero"]["pos"]) == (4, {"x": 1, "y": 0})
        last = move(site, second, "nonsense")
        assert last["game"]["finished"] and last["hero"]["lastDir"] == "Stay"
        assert site.post(last["playUrl"], dir="Stay") == (400, "Vindinium - The game is finished")


def test_bad_requests_get_the_originals_answers_and_the_game_goes_on():
    with hosted("vindinium:turns=8") as site:
        answer = begin(site)
        game, no_key = answer["game"]["id"], (400, "Did you forget the key parameter?")
        assert site.post("/api/training") == site.post("/api/arena") == no_key
        assert site.post("/api/training", key="k", turns="many") == no_key
        assert site.post(answer["playUrl"]) == (400, "")
        assert site.post("/api/none/x/play", dir="Stay") == (404, "Vindinium - Unknown game none")
        for token in ("zzzz", answer["token"][:-1], "%C3%A9"):
            assert site.post(f"/api/{game}/{token}/play", dir="North") == (
                404,
                "Vindinium - Wrong or expired token",
            )
        for form in (
            {"map": "m7"},
            {"map": "@1@2\n@3"},
            {"map": "##" * 100},
            {"name": "a\nb"},
            {"name": "n" * 21},
        ):
            assert site.post("/api/training", key="k", **form)[0] == 400
        assert to_the_end(site, answer)["hero"]["pos"] == answer["hero"]["pos"]


def test_turns_are_capped_and_maps_come_by_name(tmp_path):
    (tmp_path / "m2.txt").write_text(MAP)
    with hosted("vindinium", maps=tmp_path) as site:
        assert [begin(site, turns=turns)["game"]["maxTurns"] for turns in ("", 9999)] == [1200, 2400]
        assert to_the_end(site, begin(site, turns=-3))["game"]["turn"] == 1
        assert [begin(site, map=name)["game"]["board"]["size"] for name in ("m1", "m2", "m3")] == [10, 4, 20]


def test_a_time_out_ends_a_training_game_and_only_crashes_a_hero_in_the_arena():
    with hosted("vindinium:turns=12", patience=0.01, wait=0) as site:
        training, arena = begin(site), begin(site, "/api/arena")
        for answer, turn in (training, 0), (arena, 12):
            last = json.loads(site.get(f"/events/{answer['game']['id']}")[1].rpartition("data: ")[2])
            assert (last["turn"], last["finished"], last["heroes"][0]["crashed"]) == (turn, True, True)
        assert site.post(training["playUrl"], dir="Stay") == (
            400,
            "Vindinium - Time out! You must play faster",
        )


def test_four_callers_share_an_arena_game_and_nobody_moves_out_of_turn():
    with hosted("vindinium:turns=8", wait=600) as site, ThreadPoolExecutor(4) as threads:
        answers, tokens = [], set()

        def play(name):
            answers.append(answer := begin(site, "/api/arena", key=name, name=name))
            tokens.add(answer["token"])
            if answer["hero"]["id"] == 2:  # hero 1 is waiting for its next turn
                early = site.post(answers[0]["playUrl"], dir="North")
                assert early == (400, "Vindinium - Wait, you're not supposed to play now")
            return to_the_end(site, answer)

        ends = list(threads.map(play, "abcd"))
        assert [end["hero"]["name"] for end in ends] == list("abcd")
        assert len({json.dumps(end["game"]) for end in ends}) == 1
        assert len(tokens) == 4 and all(re.fullmatch("[0-9a-f]{32}", token) for token in tokens)
        public = site.get(f"/events/{ends[0]['game']['id']}")[1] + site.get(ends[0]["viewUrl"])[1]
        assert not any(token in public for token in tokens)


def test_a_live_event_stream_is_a_replay_of_the_game(tmp_path):
    with hosted("vindinium:turns=40") as site, ThreadPoolExecutor() as threads:
        answer = begin(site)
        live = threads.submit(site.get, f"/events/{answer['game']['id']}")
        last = to_the_end(site, answer)
        assert live.result() == site.get(f"/events/{answer['game']['id']}")
    (path := tmp_path / "game.events").write_text(live.result()[1])
    recording = replay.read(path)
    assert len(list(recording.states())) == 40
    assert recording.scores == [hero["gold"] for hero in last["game"]["heroes"]]


@pytest.mark.parametrize(
    ("terms", "cause"),
    [
        ({"max_games": 2}, "open games"),
        ({"max_players": 2}, "players"),
        ({"max_per_address": 2}, "players from one address"),
    ],
)
def test_games_and_players_are_bounded(terms, cause):
    with hosted("vindinium:turns=4", **terms) as site:
        first, _ = begin(site), begin(site)
        for path in "/api/training", "/api/arena":
            assert site.post(path, key="k") == (503, f"Vindinium - Too many {cause}")
        to_the_end(site, first)
        assert begin(site)["game"]["turn"] == 0


def test_event_streams_are_bounded(monkeypatch):
    monkeypatch.setattr("envs.vindinium.host.MAX_STREAMS", 1)
    with hosted("vindinium") as site, site.connect() as spectator:
        path = f"/events/{begin(site)['game']['id']}"
        spectator.sendall(f"GET {path} HTTP/1.1\r\nHost: x\r\n\r\n".encode())
        assert b"200 OK" in spectator.recv(100)
        assert site.get(path) == (503, "Vindinium - Too many event streams")


def test_a_caller_that_hangs_up_in_the_lobby_frees_its_seat():
    with hosted("vindinium", wait=600, max_players=1) as site:
        with site.connect() as connection:
            connection.sendall(b"POST /api/arena?key=k HTTP/1.1\r\nHost: x\r\nContent-Length: 0\r\n\r\n")
            eventually(lambda: site.post("/api/training", key="k", map="bad")[0] == 503)
        eventually(lambda: site.post("/api/training", key="k")[0] == 200)


@pytest.mark.parametrize("arena", [False, True])
def test_our_agent_wins_the_same_gold_through_the_server_as_in_a_batch(arena):
    scenario, lines = envs.scenario("vindinium:turns=120"), []
    with hosted(scenario.spec, bots=STEADY, wait=0) as site:
        remote.play(scenario, STEADY, site.url, name="me", arena=arena, games=2, say=lines.append)
    outcomes = games.play(scenario, agents.load(STEADY, scenario), [1, 2], opponents=STEADY)
    expected = [
        f"me: rank {rank} with {gold} gold"
        for rank, gold in zip(outcomes.ranks[:, 0], outcomes.scores[:, 0], strict=True)
    ]
    assert [line.partition(" in game")[0] for line in lines] == expected and outcomes.scores[:, 0].any()


def test_ratings_follow_the_originals_elo(monkeypatch):
    users = ratings.Ratings()
    a, b = users.player("a", None), users.player("b", None)
    users.rate([a, a, b, Player("bot")], [30, 10, 10, 99])
    assert [users.player(key, None).elo for key in "ab"] == [1208, 1192]
    users.rate([a, b, Player("bot"), Player("bot")], [1, 0, 0, 0])
    assert [users.player(key, None).elo for key in "ab"] == [1215, 1185]  # 7.6 is cut towards zero
    monkeypatch.setattr(ratings, "MAX_USERS", 2)
    users.rate([b, users.player("c", None), Player("bot"), Player("bot")], [0, 0, 0, 0])
    assert users.player("a", None).elo == 1200
