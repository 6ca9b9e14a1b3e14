"""One turn of Ants, as in the finals."""

import math

from envs.ants import bits
from envs.ants.fixed_map import MAX_PLAYERS
from envs.ants.rules import ending, fog, food
from envs.ants.rules.draws import draw
from envs.ants.rules.ending import RAZING_GAIN, is_alive
from envs.ants.rules.orders import target
from envs.ants.state import (
    ALIVE,
    ANTS,
    BOOKED,
    CRASHED,
    DEAD,
    ELIMINATED,
    FOOD,
    FREE,
    FRIENDS,
    LONE_SURVIVOR,
    NOBODY,
    STAY,
    TURN_LIMIT,
    UNDER_WAY,
    State,
)
from envs.core.kernel import Array, Record, kernel, rare_kernel
from envs.core.kernel.indices import around, as_index, signed

# The phases of a battle.
_COUNT, _JUDGE, _CREDIT, _REMOVE = range(4)


@rare_kernel
def play_turn(state: State, game: int) -> None:
    """Advance one game by a turn, in the contest engine's order."""
    _begin(state, game)
    _move(state, game)
    _collide(state, game)
    _fight(state, game)
    _raze(state, game)
    _spawn(state, game)
    _gather(state, game)
    food.supply(state, game)
    ending.count_lead(state, game)
    conclude(state, game)


@rare_kernel
def conclude(state: State, game: int) -> None:
    """Test whether the game is over, share out the change in score, and update every player's sight."""
    status = state.games[game]
    status.reason = ending.early_end(state, game)
    if status.reason == UNDER_WAY and status.turn >= state.rules[game].turn_limit:
        status.reason = TURN_LIMIT
    if status.reason == LONE_SURVIVOR:
        ending.pay_bonus(state, game)
    status.slots_needed = 1
    for player in range(state.players.shape[1]):
        colony, owner = state.colonies[game, player], state.players[game, player]
        if status.turn and not colony.ants and owner.last_turn == status.turn:
            owner.status = max(owner.status, ELIMINATED)
        owner.share = (ending.score(state, game, player) - owner.unclaimed) / max(owner.acting, 1)
        status.slots_needed = max(status.slots_needed, colony.ants + owner.hills)
        fog.perceive(state, game, player)


@kernel
def falls(enemies: int, foes_enemies: int) -> bool:
    """The battle rule: an ant dies if a foe in its range has no more enemies in range than it has itself."""
    return foes_enemies <= enemies


@rare_kernel
def add_ant(state: State, game: int, player: int, x: int, y: int) -> None:
    """Put a new ant on a cell, in its player's lowest free slot."""
    colony, owner, slot = state.colonies[game, player], state.players[game, player], 0
    while slot < colony.slots and state.ants[game, player, slot].status != FREE:
        slot += 1
    ant, events = state.ants[game, player, slot], state.events[game, player, slot]
    # Each player's ants are counted separately, so that an id reveals nothing of the other players.
    ant.id, ant.x, ant.y, ant.status, ant.order = owner.births * MAX_PLAYERS + player, x, y, ALIVE, STAY
    _clear_events(events, False)
    owner.births += 1
    colony.ants, colony.slots = colony.ants + 1, max(colony.slots, slot + 1)
    state.cells[game, y, x].ants = 1
    occupy(state, game, player, slot)


@kernel
def _clear_events(events: Record, acts: bool) -> None:
    events.food = events.kills = 0
    events.enemies, events.acted, events.doomed, events.razed = 0, acts, False, False


@kernel
def occupy(state: State, game: int, player: int, slot: int) -> None:
    """Enter an ant in its cell and in the bit boards."""
    ant = state.ants[game, player, slot]
    cell = state.cells[game, as_index(ant.y), as_index(ant.x)]
    cell.owner, cell.slot = player, slot
    bits.put(state.boards[game, ANTS], ant.x, ant.y)
    bits.put(state.layers[game, player, FRIENDS], ant.x, ant.y)


@kernel
def _kill(state: State, game: int, player: int, ant: Record) -> None:
    cell = state.cells[game, ant.y, ant.x]
    ant.status, cell.ants = DEAD, 0
    state.colonies[game, player].ants -= 1
    state.games[game].deaths += 1
    bits.take(state.boards[game, ANTS], ant.x, ant.y)
    bits.take(state.layers[game, player, FRIENDS], ant.x, ant.y)
    if cell.hill != NOBODY and not state.hills[game, cell.hill].razed:
        state.games[game].deaths_on_hills |= 1 << signed(state.hills[game, cell.hill].owner)


@kernel
def _shifted(rules: Record, x: int, y: int, offset: Record) -> tuple[int, int]:
    return around(signed(x) + offset.dx, rules.cols), around(signed(y) + offset.dy, rules.rows)


@kernel
def _begin(state: State, game: int) -> None:
    """Drop the players that gave no answer. If that ends the game, the turn is played without orders."""
    status, players, is_anyone_dropped = state.games[game], state.players[game], False
    status.turn += 1
    status.deaths_on_hills = status.deaths = 0
    for player in range(len(players)):
        owner = players[player]
        owner.unclaimed, owner.acting = ending.score(state, game, player), state.colonies[game, player].ants
        owner.bonus = 0
        if is_alive(state, game, player):
            owner.last_turn = status.turn
            if owner.silent:
                ending.drop(state, game, player, CRASHED)
                is_anyone_dropped = True
    is_void = is_anyone_dropped and ending.early_end(state, game) != UNDER_WAY
    for player in range(len(players)):
        for slot in range(state.colonies[game, player].slots if is_void or players[player].silent else 0):
            state.ants[game, player, slot].order = STAY


@kernel
def _move(state: State, game: int) -> None:
    rules, cells = state.rules[game], state.cells[game]
    bits.clear(state.boards[game, ANTS])
    for player in range(state.players.shape[1]):
        colony, used = state.colonies[game, player], 0
        bits.clear(state.layers[game, player, FRIENDS])
        bits.clear(state.layers[game, player, BOOKED])
        for slot in range(colony.slots):
            ant, events = state.ants[game, player, slot], state.events[game, player, slot]
            if ant.status != ALIVE:
                ant.status = FREE
                continue
            _clear_events(events, True)
            x, y = target(rules, ant, as_index(ant.order))
            cells[as_index(ant.y), as_index(ant.x)].ants -= 1
            cells[y, x].ants += 1
            ant.x, ant.y, events.step, ant.order, used = x, y, ant.order, STAY, slot + 1
        colony.slots = used


@kernel
def _collide(state: State, game: int) -> None:
    """Ants that share a cell all die, friends too."""
    for player in range(state.players.shape[1]):
        for slot in range(state.colonies[game, player].slots):
            ant = state.ants[game, player, slot]
            if ant.status != ALIVE:
                continue
            if state.cells[game, as_index(ant.y), as_index(ant.x)].ants == 1:
                occupy(state, game, player, slot)
            else:
                _kill(state, game, player, ant)


@kernel
def _fight(state: State, game: int) -> None:
    """Fight all battles at once, in four phases.

    Every ant counts its enemies, each is judged by those counts, the enemies of the doomed ants are credited
    with the kills, and only then are the doomed ants removed.
    """
    rules, settings = state.rules[game], state.settings[game]
    reach, has_battle = state.offsets[game, : settings.attack_cells], False
    for phase in range(_REMOVE + 1):
        for player in range(state.players.shape[1]):
            everyone, friends = state.boards[game, ANTS], state.layers[game, player, FRIENDS]
            for slot in range(state.colonies[game, player].slots):
                ant, events = state.ants[game, player, slot], state.events[game, player, slot]
                if phase == _COUNT:
                    takes_part = ant.status == ALIVE and bits.may_differ(
                        everyone, friends, rules.cols, ant.x, ant.y, settings.attack_reach
                    )
                else:
                    is_judged = phase == _JUDGE and events.enemies > 0
                    takes_part = ant.status == ALIVE and (events.doomed or is_judged)
                if takes_part and phase == _REMOVE:
                    _kill(state, game, player, ant)
                elif takes_part:
                    _meet_foes(state, game, reach, player, slot, phase)
                    has_battle |= events.enemies > 0
        if not has_battle:
            break


@kernel
def _meet_foes(state: State, game: int, reach: Array, player: int, slot: int, phase: int) -> None:
    """Carry out one phase of a battle between an ant and each enemy in its range."""
    rules, cells = state.rules[game], state.cells[game]
    ant, events = state.ants[game, player, slot], state.events[game, player, slot]
    for index in range(len(reach)):
        x, y = _shifted(rules, ant.x, ant.y, reach[index])
        cell = cells[y, x]
        if cell.ants and cell.owner != player:
            foe = state.events[game, cell.owner, cell.slot]
            if phase == _COUNT:
                events.enemies += 1
            elif phase == _JUDGE:
                events.doomed |= falls(events.enemies, foe.enemies)
            else:
                foe.kills += 1 / events.enemies


@kernel
def _raze(state: State, game: int) -> None:
    """An enemy ant that stands on a hill razes it."""
    status, players = state.games[game], state.players[game]
    for index in range(status.hills):
        hill = state.hills[game, index]
        cell = state.cells[game, hill.y, hill.x]
        if hill.razed or not cell.ants:
            continue
        if cell.owner == hill.owner:
            hill.touched = status.turn
        else:
            hill.razed = state.events[game, cell.owner, cell.slot].razed = True
            players[cell.owner].score += RAZING_GAIN
            players[cell.owner].unclaimed += RAZING_GAIN
            players[hill.owner].hills -= 1
            ending.charge(players, hill)
            status.lead_turns = 0


@kernel
def _spawn(state: State, game: int) -> None:
    """Each food in a hive becomes an ant on a free hill. The hill touched longest ago comes first."""
    status, hills = state.games[game], state.hills[game]
    for player in range(state.players.shape[1]):
        owner = state.players[game, player]
        while owner.hive and owner.hills:
            best = NOBODY
            for index in range(status.hills):
                hill = hills[index]
                if hill.owner == player and not hill.razed and not state.cells[game, hill.y, hill.x].ants:
                    if not status.scripted:
                        hill.tie_break = draw(status, 2**30)
                    priority = hill.touched, hill.tie_break
                    if best == NOBODY or priority < (hills[best].touched, hills[best].tie_break):
                        best = index
            if best == NOBODY:
                break
            hills[best].touched = status.turn
            owner.hive -= 1
            add_ant(state, game, player, signed(hills[best].x), signed(hills[best].y))


@kernel
def _gather(state: State, game: int) -> None:
    rules, board, ants = state.rules[game], state.boards[game, FOOD], state.boards[game, ANTS]
    reach = int(math.sqrt(rules.spawnradius2))
    for y in range(board.shape[0]):
        for index in range(board.shape[1]):
            word = board[y, index]
            if word:
                word &= bits.may_be_near(ants, rules.cols, index, y, reach)
            while word:
                bit, word = bits.pop_lowest(word)
                _offer_food(state, game, index * bits.WORD + bit, y)


@kernel
def _offer_food(state: State, game: int, x: int, y: int) -> None:
    """The ants in reach of a food gather it. If they belong to several players, it is lost."""
    rules, reach = state.rules[game], state.offsets[game, state.settings[game].attack_cells :]
    gatherers, player, is_contested = 0, NOBODY, False
    for index in range(len(reach)):
        near_x, near_y = _shifted(rules, x, y, reach[index])
        cell = state.cells[game, near_y, near_x]
        if cell.ants:
            is_contested |= gatherers > 0 and cell.owner != player
            gatherers, player = gatherers + 1, signed(cell.owner)
    if not gatherers:
        return
    bits.take(state.boards[game, FOOD], x, y)
    state.games[game].food -= 1
    if is_contested:
        return
    state.players[game, player].hive += 1
    for index in range(len(reach)):
        near_x, near_y = _shifted(rules, x, y, reach[index])
        cell = state.cells[game, near_y, near_x]
        if cell.ants:
            state.events[game, player, cell.slot].food += 1 / gatherers
