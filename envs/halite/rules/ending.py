"""The end of a Halite game, its scores and its ranks."""

from envs.core.kernel import Array, Record, kernel
from envs.halite.state import AFLOAT, State


@kernel
def end_turn(state: State, game: int) -> None:
    """Record the scores, and end the game at its turn limit or once it is decided."""
    status = state.games[game]
    record_scores(state, game, status.turn)
    decided = _holds_are_empty(state, game) if status.halite == 0 else _too_few_can_play(state, game)
    if decided or is_time_up(state, game):
        status.finished = True
        record_scores(state, game, status.turn + 1)


@kernel
def record_scores(state: State, game: int, turn: int) -> None:
    """Record the scores of a turn, and who is still alive in it.

    The official engine keeps the scores of all turns to break ties. It is enough to keep the order of the
    players that they give, which is each player's `lead`.
    """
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
        _update_leads(players)
    for owner in range(len(players)):
        player = players[owner]
        if turn == 0 or (not (player.terminated or player.out) and _can_play(state.rules[game], player)):
            player.last_turn_alive, player.last_lead = turn, player.lead


@kernel
def _update_leads(players: Array) -> None:
    for player in players:
        player.next_lead = 0
        for other in players:
            is_tied = player.recorded == other.recorded
            player.next_lead += player.lead > other.lead if is_tied else player.recorded > other.recorded
    for player in players:
        player.lead = player.next_lead


@kernel
def is_over(state: State, game: int) -> bool:
    """Whether the game has ended, for any reason."""
    return state.games[game].finished


@kernel
def is_time_up(state: State, game: int) -> bool:
    """Whether the game has reached its turn limit."""
    return state.games[game].turn >= state.rules[game].turn_limit


@kernel
def turns(state: State, game: int) -> int:
    """Return the number of turns played."""
    return state.games[game].turn


@kernel
def score(state: State, game: int, owner: int) -> int:
    """Return a player's bank, or 0 if it is out or was terminated."""
    player = state.players[game, owner]
    return 0 if player.terminated or player.out else player.bank


@kernel
def rank(state: State, game: int, owner: int) -> int:
    """Return a player's rank. Ranks run from 1 and are never shared."""
    ahead = 0
    for other in state.players[game]:
        ahead += _beats(other, state.players[game, owner])
    return 1 + ahead


@kernel
def _beats(first: Record, second: Record) -> bool:
    """The longer survival wins, then the latest bank that differs, then a number drawn from the seed."""
    if first.last_turn_alive != second.last_turn_alive:
        return first.last_turn_alive > second.last_turn_alive
    if first.last_lead != second.last_lead:
        return first.last_lead > second.last_lead
    return first.tie_break > second.tie_break


@kernel
def _can_play(rules: Record, player: Record) -> bool:
    return player.ships > 0 or player.bank >= rules.ship_cost


@kernel
def _holds_are_empty(state: State, game: int) -> bool:
    for owner in range(state.players.shape[1]):
        for ship in state.ships[game, owner, : state.players[game, owner].slots]:
            if ship.status == AFLOAT and ship.cargo > 0:
                return False
    return True


@kernel
def _too_few_can_play(state: State, game: int) -> bool:
    """Mark the players that cannot play as out, and return whether that ends the game.

    As in the official engine, a player that is out but can afford a ship again keeps the game going.
    """
    players, playing = state.players.shape[1], 0
    for owner in range(players):
        player = state.players[game, owner]
        if player.terminated:
            continue
        if _can_play(state.rules[game], player):
            playing += 1
        elif not player.out:
            player.out, player.last_turn_alive, player.last_lead = True, state.games[game].turn, player.lead
    return playing == 0 or (playing == 1 and players > 1)
