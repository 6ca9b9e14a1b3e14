"""The end of a Halite game, its scores and its ranks."""

from envs.core.kernel import Array, Record, kernel
from envs.halite.state import AFLOAT, State


@kernel
def end_turn(state: State, game: int) -> None:
    status = state.games[game]
    record(state, game, status.turn)
    decided = _holds_are_empty(state, game) if status.halite == 0 else _too_few_can_play(state, game)
    if decided or status.turn >= state.rules[game].turn_limit:
        status.finished = True
        record(state, game, status.turn + 1)


@kernel
def record(state: State, game: int, turn: int) -> None:
    """Note the scores. The official engine keeps them all; the order that they give is enough."""
    players, changed = state.players[game], False
    for owner in range(len(players)):
        player, now = players[owner], score(state, game, owner)
        if turn == 0:
            player.recorded = player.lead = 0
        changed |= now != player.recorded
        if turn <= state.games[game].turn:
            player.before = player.recorded
        player.recorded = now
    if changed:
        _reorder(players)
    for owner in range(len(players)):
        player = players[owner]
        if turn == 0 or (not (player.terminated or player.out) and _has_means(state.rules[game], player)):
            player.last_turn_alive, player.last_lead = turn, player.lead


@kernel
def _reorder(players: Array) -> None:
    for player in players:
        player.next_lead = 0
        for other in players:
            is_level = player.recorded == other.recorded
            player.next_lead += player.lead > other.lead if is_level else player.recorded > other.recorded
    for player in players:
        player.lead = player.next_lead


@kernel
def score(state: State, game: int, owner: int) -> int:
    player = state.players[game, owner]
    return 0 if player.terminated or player.out else player.bank


@kernel
def rank(state: State, game: int, owner: int) -> int:
    """Ranks run from 1 and are never shared."""
    place = 1
    for other in range(state.players.shape[1]):
        if other != owner and _beats(state, game, other, owner):
            place += 1
    return place


@kernel
def _beats(state: State, game: int, one: int, other: int) -> bool:
    """Surviving comes first, then the latest bank that differs, then a number drawn from the seed."""
    first, second = state.players[game, one], state.players[game, other]
    if first.last_turn_alive != second.last_turn_alive:
        return first.last_turn_alive > second.last_turn_alive
    if first.last_lead != second.last_lead:
        return first.last_lead > second.last_lead
    return first.tie_break > second.tie_break


@kernel
def _has_means(rules: Record, player: Record) -> bool:
    return player.ships > 0 or player.bank >= rules.ship_cost


@kernel
def _holds_are_empty(state: State, game: int) -> bool:
    for owner in range(state.players.shape[1]):
        for slot in range(state.players[game, owner].slots):
            ship = state.ships[game, owner, slot]
            if ship.status == AFLOAT and ship.cargo > 0:
                return False
    return True


@kernel
def _too_few_can_play(state: State, game: int) -> bool:
    """Put players without means out. One who is out and comes by means again still keeps the game going."""
    players, playing = state.players.shape[1], 0
    for owner in range(players):
        player = state.players[game, owner]
        if player.terminated:
            continue
        if _has_means(state.rules[game], player):
            playing += 1
        elif not player.out:
            player.out, player.last_turn_alive, player.last_lead = True, state.games[game].turn, player.lead
    return playing == 0 or (playing == 1 and players > 1)
