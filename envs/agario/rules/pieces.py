"""The steps in which fragments come apart and together: ejecting, splitting, merging and bursting."""

import math

from envs.agario.config import EJECT_ABOVE, EJECTION_MASS, SPLIT_ABOVE, SPLIT_SPEED, THROW_SPEED
from envs.agario.rules.bodies import (
    append_fragment,
    drop_massless,
    set_angle,
    set_mass,
    set_velocity,
    settle,
    squared_distance,
    take_id,
)
from envs.agario.rules.motion import ROUNDING_MARGIN
from envs.agario.state import NONE, State
from envs.core.kernel import Record, kernel, rare_kernel

_RANKING = -1  # the scratch row of `members`
BURST_POINTS = 2
BURST_FROM, _BURST_GAIN, _BURST_PIECE = 120.0, 5, 60
"""The least mass that bursts, the mass that a burst adds, and the mass for each of its pieces."""


@rare_kernel
def eject(state: State, game: int, player: int) -> None:
    """Make each of a player's fragments that is heavy enough throw some mass ahead."""
    progress = state.games[game]
    for member in range(state.players[game, player].fragments):
        fragment = state.fragments[game, state.members[game, player, member]]
        if fragment.mass > EJECT_ABOVE:
            ejection = state.ejections[game, progress.ejections]
            progress.ejections += 1
            ejection.id, ejection.owner, ejection.moved = take_id(progress), player, True
            ejection.x = fragment.x + fragment.cos * (fragment.radius + 1)
            ejection.y = fragment.y + fragment.sin * (fragment.radius + 1)
            ejection.speed, ejection.angle = THROW_SPEED, fragment.angle
            ejection.cos, ejection.sin = fragment.cos, fragment.sin
            set_mass(state.rules[game], fragment, fragment.mass - EJECTION_MASS)


@rare_kernel
def split(state: State, game: int, player: int) -> None:
    """Halve each of a player's fragments that is heavy enough, heaviest first, while there is room."""
    rules, owner = state.rules[game], state.players[game, player]
    highest = _highest_number(state, game, player)
    for rank in range(_sort_by_mass(state, game, player, 1)):
        parent = state.fragments[game, state.members[game, _RANKING, rank]]
        if parent.mass > SPLIT_ABOVE and owner.fragments < rules.max_fragments:
            set_mass(rules, parent, parent.mass / 2)
            parent.timer, parent.number = rules.fusion_ticks, highest + 2
            at = append_fragment(state, game, player)
            state.fragments[game, at] = parent
            half = state.fragments[game, at]
            half.number, half.speed, half.flying = highest + 1, SPLIT_SPEED, True
            highest += 2


@kernel
def _highest_number(state: State, game: int, player: int) -> int:
    highest = 0
    for member in range(state.players[game, player].fragments):
        highest = max(highest, state.fragments[game, state.members[game, player, member]].number)
    return highest


@kernel
def _sort_by_mass(state: State, game: int, player: int, sign: int) -> int:
    """Sort a player's fragments into the scratch row, and return their number.

    The heaviest comes first. Of two with equal mass, the greater `sign * number` comes first.
    """
    count = state.players[game, player].fragments
    for member in range(count):
        at, rank = state.members[game, player, member], member
        one = state.fragments[game, at]
        while rank > 0:
            other = state.fragments[game, state.members[game, _RANKING, rank - 1]]
            if other.mass > one.mass or (other.mass == one.mass and sign * (other.number - one.number) >= 0):
                break
            state.members[game, _RANKING, rank] = state.members[game, _RANKING, rank - 1]
            rank -= 1
        state.members[game, _RANKING, rank] = at
    return count


@kernel
def merge(state: State, game: int) -> None:
    """Merge each player's fragments that touch and whose timers have run out."""
    for player in range(state.players.shape[1]):
        count, may_merge = state.players[game, player].fragments, False
        for first in range(count - 1):
            one = state.fragments[game, state.members[game, player, first]]
            for second in range(first + 1, count if one.timer == 0 else 0):
                other = state.fragments[game, state.members[game, player, second]]
                squared, touching = squared_distance(one, other), one.radius + other.radius
                may_merge |= other.timer == 0 and squared < touching * touching * ROUNDING_MARGIN
        if may_merge:
            _merge_in_rounds(state, game, player)
        if state.players[game, player].fragments == 1:
            state.fragments[game, state.members[game, player, 0]].number = 0


@rare_kernel
def _merge_in_rounds(state: State, game: int, player: int) -> None:
    count, merged = _sort_by_mass(state, game, player, -1), True
    while merged:
        merged = False
        for first in range(count):
            one = state.fragments[game, state.members[game, _RANKING, first]]
            for second in range(first + 1, count if one.mass > 0 and one.timer == 0 else 0):
                other = state.fragments[game, state.members[game, _RANKING, second]]
                touches = math.sqrt(squared_distance(one, other)) <= one.radius + other.radius
                if touches and other.mass > 0 and other.timer == 0:
                    _merge_pair(one, other, state.games[game].is_forecast)
                    merged = True
        for rank in range(count if merged else 0):
            fragment = state.fragments[game, state.members[game, _RANKING, rank]]
            if fragment.mass > 0:
                settle(state.rules[game], fragment)
    drop_massless(state, game)


@kernel
def _merge_pair(one: Record, other: Record, is_forecast: bool) -> None:
    mass = one.mass + other.mass
    share, others_share = one.mass / mass, other.mass / mass
    one.x, one.y = one.x * share + other.x * others_share, one.y * share + other.y * others_share
    u = one.speed * one.cos * share + other.speed * other.cos * others_share
    v = one.speed * one.sin * share + other.speed * other.sin * others_share
    set_velocity(one, u, v, is_forecast)
    one.mass, other.mass = mass, 0.0


@kernel
def can_burst(rules: Record, fragment: Record, fragments: int) -> bool:
    """Whether a virus would burst this fragment, if its player has this many fragments."""
    is_large = fragment.mass >= BURST_FROM and fragment.radius >= rules.virus_radius
    return is_large and fragments < rules.max_fragments


@kernel
def burst_reach(rules: Record, fragment: Record) -> float:
    return rules.virus_radius * (2 / 3) + fragment.radius


@kernel
def burst(state: State, game: int) -> None:
    """Burst the large fragments that touch a virus. The virus disappears."""
    rules, at_risk = state.rules[game], False
    for index in range(state.games[game].fragments):
        fragment = state.fragments[game, index]
        if can_burst(rules, fragment, state.players[game, fragment.owner].fragments):
            reach = burst_reach(rules, fragment)
            for virus in range(state.games[game].viruses):
                at_risk |= squared_distance(fragment, state.viruses[game, virus]) < reach * reach
    if at_risk:
        _burst_on_viruses(state, game)


@rare_kernel
def _burst_on_viruses(state: State, game: int) -> None:
    rules, progress, kept = state.rules[game], state.games[game], 0
    for number in range(progress.viruses):
        virus, chosen, nearest = state.viruses[game, number], NONE, math.inf
        for index, fragment in enumerate(state.fragments[game, : progress.fragments]):
            squared, reach = squared_distance(fragment, virus), burst_reach(rules, fragment)
            fragments = state.players[game, fragment.owner].fragments
            if squared < min(reach * reach, nearest) and can_burst(rules, fragment, fragments):
                chosen, nearest = index, squared
        if chosen == NONE:
            state.viruses[game, kept] = virus
            kept += 1
        else:
            _burst_fragment(state, game, state.fragments[game, chosen], virus)
    progress.viruses = kept


@kernel
def _burst_fragment(state: State, game: int, parent: Record, virus: Record) -> None:
    rules, owner, mass = state.rules[game], state.players[game, parent.owner], parent.mass + _BURST_GAIN
    away = math.atan2(parent.y - virus.y, parent.x - virus.x)
    highest = _highest_number(state, game, parent.owner)
    pieces = min(int(mass / _BURST_PIECE) - 1, rules.max_fragments - owner.fragments)
    owner.score += BURST_POINTS
    set_mass(rules, parent, mass / (pieces + 1))
    parent.number, parent.timer = highest + pieces + 1, rules.fusion_ticks
    parent.speed, parent.flying = THROW_SPEED, True
    set_angle(parent, away + math.pi / 2)
    for piece in range(pieces):
        at = append_fragment(state, game, parent.owner)
        state.fragments[game, at] = parent
        state.fragments[game, at].number = highest + 1 + piece
        set_angle(state.fragments[game, at], away - math.pi / 2 + piece * math.pi / pieces)
