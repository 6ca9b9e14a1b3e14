"""The end of a game: dropped players, the cut-off rules, the closing bonus, and the scores and ranks."""

from envs.ants.state import (
    ANTS_LEAD,
    EXTERMINATION,
    FOOD_LEADS,
    LONE_SURVIVOR,
    NOBODY,
    RANKS_STABLE,
    SURVIVED,
    THE_FOOD,
    TURN_LIMIT,
    UNDER_WAY,
    State,
)
from envs.core.kernel import Array, Record, kernel

RAZING_GAIN, HILL_LOSS = 2, 1


@kernel
def is_alive(state: State, game: int, player: int) -> bool:
    """A player is alive while it has ants and has not been dropped."""
    return state.players[game, player].status == SURVIVED and state.colonies[game, player].ants > 0


@kernel
def charge(players: Array, hill: Record) -> None:
    """Take a point from the owner of a hill, unless it has already lost one for this hill."""
    players[hill.owner].score -= 0 if hill.charged else HILL_LOSS
    hill.charged = True


@kernel
def drop(state: State, game: int, player: int, status: int) -> None:
    """Put out a player whose bot has failed. Its ants stay, and go on fighting, gathering and spawning."""
    state.players[game, player].status = status
    for index in range(state.games[game].hills):
        if state.hills[game, index].owner == player:
            charge(state.players[game], state.hills[game, index])


@kernel
def count_lead(state: State, game: int) -> None:
    """Count the turns for which one player, or the food on the map, has dominated the game.

    A player's weight is its ants, plus its hive once for each standing hill. The count pauses in a turn in
    which an ant dies on a hill that is not the leader's.
    """
    status = state.games[game]
    leader, heaviest, total = THE_FOOD, status.food + 0, status.food + 0
    for player in range(state.players.shape[1]):
        owner = state.players[game, player]
        weight = state.colonies[game, player].ants + owner.hive * owner.hills
        total += weight
        if weight > heaviest:
            leader, heaviest = player, weight
    if not total or heaviest / total < state.settings[game].cutoff_percent:
        status.leader, status.lead_turns = NOBODY, 0
    elif leader != status.leader:
        status.leader, status.lead_turns = leader, 1
    elif not status.deaths_on_hills & ~(0 if leader == THE_FOOD else 1 << leader):
        status.lead_turns += 1


@kernel
def early_end(state: State, game: int) -> int:
    """Return the reason, other than the turn limit, for which the game is over now, or `UNDER_WAY`."""
    status, players = state.games[game], state.players[game]
    alive = standing = 0
    for player in range(len(players)):
        alive += is_alive(state, game, player)
        standing += players[player].hills
    if alive < 2:
        return LONE_SURVIVOR if alive else EXTERMINATION
    if status.lead_turns >= state.settings[game].cutoff_turn:
        return FOOD_LEADS if status.leader == THE_FOOD else ANTS_LEAD
    for player in range(len(players)):
        own = players[player]
        best = own.score + RAZING_GAIN * (standing - own.hills)
        for other in range(len(players) if own.hills and is_alive(state, game, player) else 0):
            theirs, worst = players[other].score, players[other].score - HILL_LOSS * players[other].hills
            can_break_tie = own.score == theirs and other != player and best > worst
            if can_break_tie or (own.score < theirs and best >= worst):
                return UNDER_WAY
    return RANKS_STABLE


@kernel
def pay_bonus(state: State, game: int) -> None:
    """Pay a lone survivor for every standing hill of the others, as if it had razed them."""
    players = state.players[game]
    for survivor in range(len(players)):
        for hill in state.hills[game, : state.games[game].hills if is_alive(state, game, survivor) else 0]:
            if hill.owner != survivor and not hill.razed:
                players[survivor].bonus += RAZING_GAIN
                players[hill.owner].bonus -= 0 if hill.charged else HILL_LOSS


@kernel
def score(state: State, game: int, player: int) -> int:
    """A player's score includes the closing bonus, once the game has ended with one."""
    return state.players[game, player].score + state.players[game, player].bonus


@kernel
def rank(state: State, game: int, player: int) -> int:
    """Rank 1 is the highest score, and tied players share the better rank."""
    position = 1
    for other in range(state.players.shape[1]):
        position += score(state, game, other) > score(state, game, player)
    return position


@kernel
def is_over(state: State, game: int) -> bool:
    """`turn.conclude` decides this after each turn, and records the reason."""
    return state.games[game].reason != UNDER_WAY


@kernel
def is_time_up(state: State, game: int) -> bool:
    return state.games[game].reason == TURN_LIMIT
