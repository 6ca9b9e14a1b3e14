"""Traces of the contest's engine: every state, every message, the result and the replay file."""

import json
import zlib
from dataclasses import fields

import numpy as np

from envs.ants import bits, protocol, replay, symmetry
from envs.ants.config import GivenConfig, Rules
from envs.ants.export import ReplayWriter
from envs.ants.fixed_map import FixedMap
from envs.ants.referee import RecordedDraws, Referee
from envs.ants.state import ALIVE, DEAD, FOOD, NOBODY, REASONS, STATUSES, THE_FOOD
from tests.parity.halite import expect, read


def config_of(given):
    settings = {field.name: given[field.name] for field in fields(Rules) if field.name in given}
    settings |= {"food": given["food"] == "symmetric", "staged": given["scenario"]}
    return GivenConfig(**settings, given=FixedMap(tuple(given["map"]), given["players"]))


def draws_of(line, given, board):
    draws = line["chance"] or {}
    cards = [cells[0] for cells in draws.get("start_sets", []) + draws.get("sets", [])]
    hills = [given["hills"][index][:2] for index in draws.get("hill_order", [])]
    if "symmetry" not in draws:
        return RecordedDraws(cards, hills)
    drawn = tuple(symmetry.placement(board, *placed) for placed in draws["symmetry"])
    return RecordedDraws(cards, hills, symmetry=symmetry.of_map(board).index(drawn))


def ants(state, status):
    owners, slots = np.nonzero(state.ants["status"][0] == status)
    found = state.ants[0, owners, slots]
    return sorted(np.column_stack([found["y"], found["x"], owners]).tolist())


def position(referee, given):
    state, status = referee.state, referee.state.games[0]
    waiting = state.cells["waiting"][0]
    hills = [state.hills[0, state.cells["hill"][0, y, x]] for y, x, _ in given["hills"]]
    return {
        "turn": status.turn,
        "ants": ants(state, ALIVE),
        "dead": ants(state, DEAD),
        "food": np.argwhere(bits.unpacked(state.boards[0, FOOD], given["cols"])).tolist(),
        "waiting": [[y, x, waiting[y, x]] for y, x in np.argwhere(waiting).tolist()],
        "credit": status.credit,
        "hive": state.players["hive"][0].tolist(),
        "score": state.players["score"][0].tolist(),
        "alive": referee.alive,
        "hills": [[hill.razed, hill.charged, None if hill.razed else hill.touched] for hill in hills],
        "cutoff": [{NOBODY: None, THE_FOOD: "food"}.get(status.leader, status.leader), status.lead_turns],
    }


def messages(referee, writers, were_alive):
    texts = []
    for writer, was_alive, is_alive in zip(writers, were_alive, referee.alive, strict=True):
        status = STATUSES[referee.state.players[0, writer.player].status]
        if not was_alive or status in ("timeout", "crashed"):
            texts.append(None)
        else:
            texts.append((writer.turn if is_alive and not referee.finished else writer.end)(referee.state))
    return texts


def in_order(data):
    return data | {name: sorted(data[name]) for name in ("ants", "food", "hills")}


def test_game_matches_on_every_turn(ants_game, tmp_path):
    header, *lines = read(ants_game)
    given, recorded = header["config"], header["state"]
    config = config_of(given)
    writers, replay_writer = (
        [protocol.MessageWriter(0, player) for player in range(config.players)],
        ReplayWriter(config),
    )
    for turn, line in enumerate(lines):
        where, recorded = f"{ants_game.name}, turn {turn}", recorded | line["state"]
        faults, draws = dict(line["commands"]["dropped"]), draws_of(line, given, config.fixed_map)
        if turn == 0:
            referee = Referee(config, faults=faults, draws=draws, strict=given["strict"])
            were_alive, status = referee.alive, referee.state.games[0]
            setup = protocol.setup_message(config, given["player_seed"], given["loadtime"], given["turntime"])
            expect(where, {"setup": setup}, recorded)
            if config.food:
                sizes = {"deck_size": status.cards, "start_deck_size": status.starting_cards}
                sizes["symmetry_count"] = referee.state.symmetries.shape[1]
                expect(where, sizes, sizes | {k: v for k, v in line["chance"].items() if v is not None})
        else:
            were_alive = referee.alive
            rejected = referee.play_turn(line["commands"]["orders"], faults, draws)
            expect(where, {"rejected": list(map(list, rejected))}, recorded)
        expect(where, position(referee, given), recorded)
        texts = messages(referee, writers, were_alive)
        if "messages" in line["state"]:
            expect(where, {"messages": texts}, recorded)
        expect(where, {"crc": [text and zlib.crc32(text.encode()) for text in texts]}, recorded)
        assert referee.finished == ("result" in recorded), where
        replay_writer.record(referee.state)

    result, written = (
        recorded["result"],
        replay_writer.replay(referee.state, given["engine_seed"], given["player_seed"]),
    )
    ours = {name: written[name] for name in ("score", "rank", "status", "playerturns")}
    ours |= {"reason": REASONS[referee.state.games[0].reason], "bonus": written["replaydata"]["bonus"]}
    expect(f"{ants_game.name}, result", ours, result)
    if "replay" in result:
        theirs = result["replay"]
        uncompared = {name: theirs["replaydata"][name] for name in ("map", "loadtime", "turntime")}
        assert in_order(written["replaydata"] | uncompared) == in_order(theirs["replaydata"])
        assert written | {"replaydata": None} == theirs | {"replaydata": None}
    (path := tmp_path / "game.replay").write_text(json.dumps(result.get("replay", written)))
    *_, last = replay.read(path).states()
    assert ants(last, ALIVE) == recorded["ants"]
