"""The fog of war: what each player sees and remembers. The engine and `Listener` both fill sights with it."""

from envs.ants import bits
from envs.ants.state import (
    ALIVE,
    ANTS,
    DEAD,
    ENEMIES,
    EXPLORED,
    FOOD,
    FRIENDS,
    LONE_SURVIVOR,
    NOBODY,
    SURVIVED,
    VISIBLE,
    WATER,
    State,
)
from envs.core.kernel import Array, Record, kernel
from envs.core.kernel.indices import as_index


@kernel
def perceive(state: State, game: int, player: int) -> None:
    """Bring one player's sight up to date.

    The order matters, because a player numbers the others as it meets them: first by their ants, then by
    their hills, and then by their dead.
    """
    colony, layers, boards = state.colonies[game, player], state.layers[game, player], state.boards[game]
    colony.turn, colony.enemies, colony.dead = state.games[game].turn, 0, 0
    visible = layers[VISIBLE]
    bits.clear(visible)
    for slot in range(colony.slots):
        ant = state.ants[game, player, slot]
        if ant.status == ALIVE:
            bits.stamp(visible, state.rules[game].cols, state.vision[game], ant.x, ant.y)

    _remember(layers[EXPLORED], visible, visible)
    _remember(layers[WATER], boards[WATER], visible)
    _remember(layers[FOOD], boards[FOOD], visible)
    _see_enemies(state, game, player)
    state.players[game, player].met_alive = colony.met
    _see_hills(state, game, player)
    if state.games[game].deaths:
        _see_dead(state, game, player)


@kernel
def _remember(memory: Array, board: Array, visible: Array) -> None:
    known, truth, seen = memory.flat, board.flat, visible.flat
    for at in range(memory.size):
        known[at] = ~seen[at] & known[at] | seen[at] & truth[at]


@kernel
def _see_enemies(state: State, game: int, player: int) -> None:
    colony, layers = state.colonies[game, player], state.layers[game, player]
    seen, friends, enemies = layers[VISIBLE].flat, layers[FRIENDS].flat, layers[ENEMIES].flat
    everyone, words = state.boards[game, ANTS].flat, layers.shape[2]
    for at in range(layers[VISIBLE].size):
        word = enemies[at] = seen[at] & everyone[at] & ~friends[at]
        while word:
            bit, word = bits.pop_lowest(word)
            x, y = at % words * bits.WORD + bit, at // words
            enemy = state.sightings[game, player, as_index(colony.enemies)]
            enemy.x, enemy.y = x, y
            enemy.owner = _number(colony, state.numbers[game, player], state.cells[game, y, x].owner)
            colony.enemies += 1


@kernel
def _number(colony: Record, numbers: Array, owner: int) -> int:
    if numbers[owner] == NOBODY:
        colony.met += 1
        numbers[owner] = colony.met
    return numbers[owner]


@kernel
def _see_hills(state: State, game: int, player: int) -> None:
    colony, known, status = state.colonies[game, player], state.known_hills[game, player], state.games[game]
    # The contest's engine shows a lone survivor the others' hills as razed in its last view.
    has_won = status.reason == LONE_SURVIVOR and state.players[game, player].status == SURVIVED
    for index in range(status.hills):
        hill = state.hills[game, index]
        if not bits.has(state.layers[game, player, VISIBLE], hill.x, hill.y):
            continue
        stands, at = not hill.razed and (hill.owner == player or not has_won), 0
        while at < colony.hills and (known[at].x != hill.x or known[at].y != hill.y):
            at += 1
        if at < colony.hills:
            known[at].standing = stands
        elif stands:
            known[at].x, known[at].y, known[at].standing = hill.x, hill.y, True
            known[at].owner = _number(colony, state.numbers[game, player], hill.owner)
            colony.hills += 1


@kernel
def _see_dead(state: State, game: int, player: int) -> None:
    colony = state.colonies[game, player]
    dead = state.sightings[game, player, colony.enemies :]
    for owner in range(state.colonies.shape[1]):
        for slot in range(state.colonies[game, owner].slots):
            ant = state.ants[game, owner, slot]
            if ant.status == DEAD and (
                owner == player or bits.has(state.layers[game, player, VISIBLE], ant.x, ant.y)
            ):
                at = as_index(colony.dead)
                while at and (dead[at - 1].y, dead[at - 1].x) > (ant.y, ant.x):
                    dead[at] = dead[at - 1]
                    at -= 1
                dead[at].x, dead[at].y, dead[at].owner = ant.x, ant.y, owner
                colony.dead += 1
    for at in range(colony.dead):
        dead[at].owner = _number(colony, state.numbers[game, player], dead[at].owner)
