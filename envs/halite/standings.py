"""The end of a Halite game, its scores and its ranks."""

from envs.core.kernel import Record, kernel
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
    for owner in range(state.players.shape[1]):
        player = state.players[game, owner]
        state.history[game, turn, owner] = score(state, game, owner)
        if not (player.terminated or player.out) and _has_means(state.rules[game], player):
            player.last_turn_alive = turn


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
    for turn in range(first.last_turn_alive, -1, -1):
        if state.history[game, turn, one] != state.history[game, turn, other]:
            return state.history[game, turn, one] > state.history[game, turn, other]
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
            player.out, player.last_turn_alive = True, state.games[game].turn
    return playing == 0 or (playing == 1 and players > 1)
