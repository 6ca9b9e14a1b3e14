"""Both ends of the protocols on standard input and output, and the clients of those on HTTP."""

import asyncio
import json
from contextlib import suppress
from functools import cache
from pkgutil import resolve_name

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

import envs
from agents.contest import ContestBot
from envs.core.errors import InputError
from envs.core.hosting import Cast, Visit
from envs.core.wire import Fault
from envs.snake import client as snake_client
from envs.snake import protocol as snake
from envs.snake.referee import Referee as SnakeReferee
from envs.vindinium import protocol as vindinium
from envs.vindinium.referee import Referee as VindiniumReferee
from eval.viewer import record
from tests.envs.wires import Loopback
from tests.fuzz.engine import Onlooker, pilot
from tests.fuzz.mutation import as_json, damaged, encoded, fuzzed, may_refuse, mostly, texts, trees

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
    if game != "agario":
        return texts(text).map(encoded)
    return trees(list(map(json.loads, text.splitlines()))).map(lambda lines: b"\n".join(map(as_json, lines)))


def lines_of(content):
    yield from filter(None, map(str.strip, content.decode(errors="replace").split("\n")))
    raise EOFError


def listen(scenario, content):
    """Answer an engine as `eval.play` does, and count the turns."""
    lines, turns = lines_of(content), 0
    with suppress(EOFError):
        client = scenario.game.wire.client(scenario.config, lines)
        agent = pilot(scenario.with_config(client.config), client.player, client.seed)
        while (message := client.read(lines)) is not None:
            client.idle(message)
            if (state := client.show(message, True)) is not None:
                rows, actions = agent.decide(state)
                client.answer(rows.slot, actions)
            turns += 1
    return turns


def viewed(spec):
    scenario = envs.scenario(spec)
    return st.sampled_from(list(scenario.game.views)).map(lambda view: scenario.replace(view=view))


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


def visit(scenario, bodies):
    """Play as a client until the server has no more to say."""
    bodies = iter(bodies)

    async def ask(method, path, fields):
        if (body := next(bodies, None)) is None:
            raise EOFError
        return body

    async def play():
        agent = Cast("rule", lambda name, scenario: Onlooker(scenario))
        async for _ in resolve_name(scenario.game.client)(Visit(scenario, agent, "name", "key", False, ask)):
            pass

    with suppress(EOFError):
        asyncio.run(play())


@pytest.fixture
def no_pause(monkeypatch):
    monkeypatch.setattr(snake_client, "_POLL_SECONDS", 0)


@pytest.mark.parametrize("game", SERVED)
def test_the_servers_answers_are_good(game, no_pause):
    bodies = list(map(as_json, answers(game)))
    visit(envs.scenario(SERVED[game]), bodies)
    with pytest.raises(InputError):
        visit(envs.scenario(SERVED[game]), [*bodies[:-1], b"{}"])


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
        visit(scenario, bodies)
