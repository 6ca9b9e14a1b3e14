"""The exchanges that lie beside the traces as text. '>' and '<' begin the two sides' lines."""

import re
from urllib.parse import parse_qsl

import msgspec
import numpy as np

from envs.ants import protocol as ants
from envs.ants.referee import Referee as AntsReferee
from envs.snake import protocol as snake
from envs.snake.config import Config
from envs.snake.referee import Referee as SnakeReferee
from envs.snake.state import EMPTY, FOOD, as_grid
from envs.snake.tracker import Tracker
from envs.vindinium import protocol as vindinium
from envs.vindinium.referee import Referee as VindiniumReferee
from tests.parity.halite import read
from tests.parity.test_ants import config_of, draws_of, messages


def text_of(path):
    return path.read_text(encoding="utf-8-sig")


def test_ants_players_are_told_what_the_original_told_them(ants_transcript):
    header, start, *lines = read(ants_transcript.parent.parent / f"{ants_transcript.stem}.jsonl.gz")
    given = header["config"]
    config = config_of(given)
    writers = [ants.MessageWriter(0, player) for player in range(config.players)]

    def given_in(line):
        return {"faults": dict(line["commands"]["dropped"]), "draws": draws_of(line, given, config.fixed_map)}

    referee = AntsReferee(config, strict=given["strict"], **given_in(start))
    setup = ants.setup_message(config, given["player_seed"], given["loadtime"], given["turntime"])
    told = [[setup] * config.players, messages(referee, writers, referee.alive)]
    for line in lines:
        were_alive = referee.alive
        referee.play_turn(line["commands"]["orders"], **given_in(line))
        told.append(messages(referee, writers, were_alive))

    _, *parts = re.split(r"^# player \d+$", text_of(ants_transcript), flags=re.MULTILINE)
    theirs = ["".join(re.findall(r"^> (.*\n)", part, re.MULTILINE)) for part in parts]
    assert ["".join(filter(None, texts)) for texts in zip(*told, strict=True)] == theirs


def test_vindinium_answers_are_written_and_reached_as_on_the_original(vindinium_transcript):
    texts = re.findall(r"^< 200 (.*)", text_of(vindinium_transcript), re.MULTILINE)
    answers = [vindinium.decode(text, vindinium.Answer) for text in texts]
    assert texts and [msgspec.json.encode(answer).decode() for answer in answers] == texts
    first = answers[0].game
    referee = VindiniumReferee.from_message(first, training=True)
    players = [vindinium.Player(hero.name, hero.user_id, hero.elo) for hero in first.heroes]
    for answer in answers:
        while referee.turn < answer.game.turn:
            referee.play(answer.game.heroes[referee.mover].last_dir)
        assert vindinium.from_state(referee.state, 0, first.id, players) == answer.game


def test_snake_replies_are_written_and_reached_as_on_the_original(snake_transcript):
    """The exchange has no draws of chance, so each tick starts from the last reply's food."""
    known = {value for name, value in vars(snake).items() if name.isupper() and isinstance(value, str)}
    referee, move, ticks = None, "", 0
    for line in text_of(snake_transcript).splitlines():
        if line.startswith(">"):
            query = dict(parse_qsl(line.partition("?")[2]))
            user, move = query.get("user", ""), query.get("move", move)
        elif line == "# one tick":
            referee.command(0, move)
            referee.tick()
            move, ticks = "", ticks + 1
        elif line.startswith("{"):
            reply = snake.decode(line.encode())
            assert snake.encode(reply).decode() == line + "\n"
            assert reply.answer in {*known, snake.WELCOME.format(user)}
            if reply.data:
                referee = referee or snake_referee_at(reply.data)
                ours, theirs = (
                    as_grid(referee.state.rules[0], referee.state.board[0]),
                    snake.marks(reply.data),
                )
                assert np.array_equal(ours.clip(max=EMPTY), theirs.clip(max=EMPTY))
                ours[:], referee.state.games["food"] = theirs, (theirs == FOOD).sum()
                assert snake.snakes(referee.state, 0) == reply.data.snakes
                assert snake.area(referee.state) == reply.data.area
    assert ticks


def snake_referee_at(data):
    height, width = snake.marks(data).shape
    config = Config(players=1, width=width, height=height, walls=0, balance=0)
    referee = SnakeReferee(config)
    referee.state = Tracker(config).show(data)
    return referee
