"""Both ends of the protocols on standard input and output, and the clients of those on HTTP."""

import asyncio
import copy
import json
from contextlib import suppress
from functools import cache
from pkgutil import resolve_name

import msgspec
import pytest
from hypothesis import given, reject
from hypothesis import strategies as st

import envs
from agents.external.agent import ContestBot
from envs.core.errors import InputError
from envs.core.hosting import AgentFactory, ClientContext
from envs.core.wire import Fault
from envs.halite.protocol import Setup, Update
from envs.snake import client as snake_client
from envs.snake import protocol as snake
from envs.snake.referee import Referee as SnakeReferee
from envs.snake.tracker import Tracker
from envs.vindinium import protocol as vindinium
from envs.vindinium.referee import Referee as VindiniumReferee
from eval.viewer import record
from tests.envs.wires import Loopback
from tests.fuzz.engine import Onlooker, runner, views
from tests.fuzz.mutation import as_json, damaged, encoded, fuzzed, may_refuse, mostly, texts, trees
from tests.fuzz.test_maps import drawn

PIPED = {
    "halite-solo": "halite-solo:turns=5,width=8,height=8",
    "halite": "halite:turns=5",
    "ants": "ants:turns=4,rows=12,cols=16",
    "agario": "agario:turns=3,repeat=1,width=400,height=400",
}
SERVED = {
    "vindinium": "vindinium:turns=12,size=8",
    "snake": "snake:width=8,height=6,walls=1,balance=12,players=1",
}
MOVES = st.sampled_from([0, 4, 1200, 100_000])


class Tap(Loopback):
    def __init__(self, scenario):
        super().__init__(scenario, "rule")
        self.messages, self.answers = "", ""

    def ask(self, message, ends_answer, seconds):
        answer = super().ask(message, ends_answer, seconds)
        self.messages, self.answers = self.messages + message, self.answers + "\n".join(answer) + "\n"
        return answer


class Script:
    """A link whose answers are written in advance."""

    stderr = ""

    def __init__(self, text):
        self._lines = iter(encoded(text).decode(errors="replace").split("\n"))

    def cpu_seconds(self):
        return None

    def ask(self, message, ends_answer, seconds):
        answer = []
        for line in self._lines:
            answer.append(line)
            if ends_answer(line):
                return answer
        raise Fault("closed the connection")

    def close(self, farewell=""):
        pass


def host(game, link):
    """Play a game against the link, and return its faults."""
    scenario = envs.scenario(PIPED[game])
    record(scenario, [bot := ContestBot(scenario, "bot", lambda: link)])
    return bot.take_faults()


@cache
def transcript(game):
    tap = Tap(envs.scenario(PIPED[game]))
    assert not host(game, tap)
    return tap


@cache
def messages(game):
    text = transcript(game).messages
    if game == "ants":
        return texts(text, "a 1 1 9\na 2 2 0\nd 3 3 2\nh 0 0 1\nw 4 4\nf 5 5\nend\n").map(encoded)
    if game != "agario":
        return texts(text).map(encoded) | trees(halite_messages(text)).map(halite_text)
    constants, first, *others = map(json.loads, text.splitlines())
    first["Objects"] += [
        {"T": "P", "Id": "2.1", "X": 60, "Y": 70, "M": 300, "R": 34.6},
        {"T": "E", "Id": "90", "X": 80, "Y": 90, "pId": 2},
        {"T": "V", "Id": "91", "X": 100, "Y": 110, "M": 40},
    ]
    return trees([constants, first, *others]).map(lambda lines: b"\n".join(map(as_json, lines)))


def halite_messages(text):
    """As nested lists, so that a mutant's counts of lines stay right."""
    lines = iter(text.splitlines())
    setup = Setup.read(lines)
    updates = [Update.read(lines, setup) for _ in range(3)]
    updates[-1].fleets[0].dropoffs.append([0, 1, 1])
    updates[-1].fleets[1].ships.append([9, 2, 2, 500])
    return json.loads(json.dumps([setup, *updates[1:]]))


def halite_text(messages):
    try:
        setup, *updates = messages
        texts = [Update(turn, list(fleets), cells).text() for turn, fleets, cells in updates]
        return encoded(Setup(*setup).text() + "".join(texts))
    except (TypeError, ValueError, LookupError):
        reject()


def lines_of(content):
    yield from filter(None, map(str.strip, content.decode(errors="replace").split("\n")))
    raise EOFError


def listen(scenario, content):
    """Answer an engine as `eval.play` does, and count the turns."""
    lines, turns = lines_of(content), 0
    with suppress(EOFError):
        client = scenario.game.wire.client(scenario.config, lines)
        agent = runner(scenario.with_config(client.config), client.player, client.seed)
        while (message := client.read(lines)) is not None:
            client.idle(message)
            if (state := client.show(message, True)) is not None:
                rows, actions = agent.decide(state)
                client.answer(rows.slot, actions)
            turns += 1
    return turns


def viewed(spec):
    return views(spec).map(lambda view: envs.scenario(spec, view=view))


@pytest.mark.parametrize("game", PIPED)
def test_the_transcripts_are_good(game):
    assert listen(envs.scenario(PIPED[game]), transcript(game).messages.encode()) >= 3
    assert not host(game, Script(transcript(game).answers))


@pytest.mark.parametrize("game", PIPED)
@fuzzed(60)
@given(data=st.data())
def test_an_engines_changed_messages_are_answered_or_refused(game, data):
    scenario, content = data.draw(viewed(PIPED[game])), data.draw(messages(game))
    with may_refuse():
        listen(scenario, content)


@pytest.mark.parametrize("game", PIPED)
@fuzzed(30)
@given(data=st.data())
def test_a_bots_changed_answers_are_played_or_are_its_fault(game, data):
    donors = {"agario": '{"X":1,"Y":2,"Split":true}\n', "ants": "o 0 0 n\n"}.get(game, "g c 0 m 1 n\n")
    for fault in host(game, Script(data.draw(texts(transcript(game).answers, donors)))):
        assert len(fault.cause.splitlines()) == 1


@cache
def answers(game):
    """What a server says to a client's first requests."""
    config, said = envs.scenario(SERVED[game]).config, []
    if game == "vindinium":
        referee = VindiniumReferee.from_seed(config, 1)
        for _ in range(4):
            position = vindinium.from_state(referee.state, 0, "id", [vindinium.Player("name")] * 4)
            said.append(vindinium.Answer(position, position.heroes[0], "token", "view", "play"))
            for _ in range(0 if referee.finished else 4):
                referee.play("North")
    else:
        (referee := SnakeReferee(config)).join(0)
        said.append(snake.Reply("welcome", "session"))
        for _ in range(4):
            data = snake.Data(snake.area(referee.state), snake.snakes(referee.state, 0))
            said += [snake.Reply(snake.SENT, data=data), snake.Reply(snake.TOO_SOON)]
            referee.command(0, "/")
            referee.tick()
    return json.loads(msgspec.json.encode(said))


def play_as_client(scenario, bodies):
    """Play as a client until the server has no more to say."""
    bodies = iter(bodies)

    async def ask(method, path, fields):
        if (body := next(bodies, None)) is None:
            raise EOFError
        return body

    async def play():
        agent = AgentFactory("rule", lambda name, scenario: Onlooker(scenario))
        async for _ in resolve_name(scenario.game.client)(
            ClientContext(scenario, agent, "name", "key", False, ask)
        ):
            pass

    with suppress(EOFError):
        asyncio.run(play())


@pytest.fixture
def no_pause(monkeypatch):
    monkeypatch.setattr(snake_client, "POLL_SECONDS", 0)


@pytest.mark.parametrize("game", SERVED)
def test_the_servers_answers_are_good(game, no_pause):
    bodies = list(map(as_json, answers(game)))
    play_as_client(envs.scenario(SERVED[game]), bodies)
    with pytest.raises(InputError):
        play_as_client(envs.scenario(SERVED[game]), [*bodies[:-1], b"{}"])


@cache
def changed_answers(game):
    changed = trees(answers(game)).map(lambda tree: list(map(as_json, tree)))
    return mostly(changed, st.tuples(*(damaged(as_json(answer)) for answer in answers(game))))


@pytest.mark.parametrize("game", SERVED)
@fuzzed(80)
@given(data=st.data())
def test_a_servers_changed_answers_are_played_or_refused(game, no_pause, data):
    scenario, bodies = data.draw(viewed(SERVED[game])), data.draw(changed_answers(game))
    with may_refuse():
        play_as_client(scenario, bodies)


@fuzzed(30)
@given(data=st.data(), size=st.sampled_from([2, 3, 6, 12]), scenario=viewed(SERVED["vindinium"]))
def test_any_position_from_a_vindinium_server_is_played_or_refused(data, size, scenario):
    """Heroes may stand anywhere, and what they own need not match the board."""
    answer, side = copy.deepcopy(answers("vindinium")[0]), st.integers(0, size - 1)
    rows = data.draw(drawn(size, size, ["  ", "  ", "##", "[]", "$-", "$1", "$4", "@2"], []))
    answer["game"] |= {"board": {"size": size, "tiles": "".join(rows)}}
    answer["game"] |= data.draw(st.fixed_dictionaries(dict.fromkeys(["turn", "maxTurns"], MOVES)))
    for hero in answer["game"]["heroes"]:
        place = st.fixed_dictionaries({"x": side, "y": side})
        own = {"mineCount": [0, 2, 3600], "gold": [0, 2, 10**9], "life": [1, 21, 100]}
        own = {key: st.sampled_from(values) for key, values in own.items()}
        hero |= data.draw(st.fixed_dictionaries(own | {"pos": place, "spawnPos": place}))
    with may_refuse():
        play_as_client(scenario, [as_json(answer)])


def test_a_snake_has_no_more_energy_than_the_scenario_gives():
    config, data = envs.scenario(SERVED["snake"]).config, snake.decode(as_json(answers("snake")[1])).data
    data.snakes[0].energe = 255
    assert Tracker(config).show(data).snakes["energy"].max() == config.energy
