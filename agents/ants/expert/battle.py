"""The search of one battle, for the moves of one side whose worst outcome is best.

It is a double-oracle search. A side improves its moves ant by ant against a small pool of the other side's
replies. The other side then looks for its best reply by simulated annealing, and that joins the pool if it
hurts. An outcome is the worth of the side's surviving ants, less that of the other side's.

Ants are numbered within their side, so a set of ants is the bits of a word. Nothing here knows the map.
"""

import numpy as np

from envs.ants.state import STAY
from envs.core.kernel import Array, Record, kernel, rare_kernel, record
from envs.core.kernel.arrays import copy_items
from envs.core.kernel.bits import lowest_bit
from envs.core.kernel.indices import as_index, signed
from envs.core.rng import Key, below, derive

MAX_ANTS = 62
ORDERS = STAY + 1
CLOSED = -1

# The replies with which a pool begins. Only these have weights of their own, apart from the worst outcome's.
ALL_STAY, ALL_CHARGE = range(2)
_GUESSES, _MAX_REPLIES = 2, 20
# The ways to start an attempt. Those below `STAY` send ants in one direction.
_CHARGE, _RETREAT = STAY + 1, STAY + 2
_FIRST_STARTS = (_RETREAT, STAY, _CHARGE)
_LATER_STARTS = (0, 1, 2, 3, STAY, _CHARGE, _CHARGE, _CHARGE, _RETREAT)
_REPAIRS, _MAX_FOCUS, _NOBODY, _EVERYONE, _TINY = 4, 6, -1, -1, 1e-4
_MARGIN = 0.02
"""A reply counts as better only by this much, so that the pool does not fill with near copies."""
_SLACK = 0.35 * np.log((np.arange(256) + 0.5) / 256)
"""The losses that annealing accepts, each as likely as the others. The factor is the temperature."""

SIDE = record(
    ants=np.int64,  # the number of its ants
    simulations=np.int64,  # the number of battles that have been simulated for it
    replies=np.int64,  # the number of the other side's replies in its pool
    numbers=(np.int64, MAX_ANTS),  # by ant, its index in the plan's list
    is_free=(np.int8, MAX_ANTS),  # whether the search may change its order
    targets=(np.int32, (MAX_ANTS, ORDERS)),  # by ant and order, the cell that it leads to, or CLOSED
    worth=(np.float64, (MAX_ANTS, ORDERS)),  # what the ant is worth there, if it survives
    hits=(np.int64, (MAX_ANTS, ORDERS, ORDERS)),  # by their order too, the other side's ants in range
    exposure=(np.int64, (MAX_ANTS, ORDERS)),  # the number of the other side's moves that end in range
    attackers=(np.int64, MAX_ANTS),  # the free ants that can reach an enemy
    given=(np.uint8, MAX_ANTS),  # by ant, the order that it has before the search
    orders=(np.uint8, MAX_ANTS),  # the order that is being tried
    best=(np.uint8, MAX_ANTS),  # the order in the best set so far
    weights=(np.float64, _GUESSES),  # the weights of the first replies
    reply_orders=(np.uint8, (_MAX_REPLIES, MAX_ANTS)),  # by reply, the orders of the other side
    reply_worth=(np.float64, (_MAX_REPLIES, MAX_ANTS)),  # the worth of each of its ants
    reply_total=(np.float64, _MAX_REPLIES),  # the sum of those
    contacts=(np.int64, (_MAX_REPLIES, MAX_ANTS, ORDERS)),  # by reply, ant and order, the enemies in range
    focus=(np.uint8, (_MAX_REPLIES, MAX_ANTS, ORDERS)),  # their number, up to _MAX_FOCUS
    outcomes=(np.float64, _MAX_REPLIES),  # by reply, the outcome of `orders`, less the side's whole worth
    trial=(np.float64, _MAX_REPLIES),  # the same for the change that is being tried
    at_least=(np.int64, _MAX_FOCUS + 2),  # by number, the enemies that have at least so many ants in range
)


@rare_kernel
def solve(us: Record, them: Record, key: Key, budget: int, trials: int) -> None:
    """Leave our best orders in `us.best`.

    The first three attempts are always made. Others follow for as long as `budget` simulations last.
    """
    us.simulations = them.simulations = us.replies = free = 0
    for ant in range(us.ants):
        us.best[ant], free = us.given[ant], free + us.is_free[ant]
    _add_reply(us, them, them.given)
    _start(them, them.given, signed(_CHARGE), signed(_EVERYONE))
    _add_reply(us, them, them.orders)
    best = -np.inf
    for attempt in range(len(_FIRST_STARTS) + 2 * (free - 1)):
        if attempt < len(_FIRST_STARTS):
            _start(us, us.given, _FIRST_STARTS[attempt], signed(_EVERYONE))
        elif us.simulations + them.simulations < budget:
            way = _LATER_STARTS[below(derive(key, 2 * attempt), len(_LATER_STARTS))]
            _start(us, us.best, way, _facing(them, below(derive(key, 2 * attempt + 1), them.ants)))
        else:
            return
        for _ in range(_REPAIRS):
            score = _climb(us)
            if score <= best + _TINY or us.replies == _MAX_REPLIES:
                break
            is_refuted = _refute(us, them, derive(key, us.simulations), trials)
            if is_refuted:
                best, score = _score(us, us.best) if best > -np.inf else best, _score(us, us.orders)
            if score > best:
                best = score
                copy_items(us.best, 0, us.orders, 0, us.ants)
            if not is_refuted:
                break


@rare_kernel
def _refute(us: Record, them: Record, key: Key, trials: int) -> bool:
    """Look for a reply to `us.orders` that is worse for us than all in the pool, and add it."""
    worst = 0
    for reply in range(us.replies):
        worst = reply if us.outcomes[reply] < us.outcomes[worst] else worst
    them.replies = 0
    _add_reply(them, us, us.orders)
    copy_items(them.orders, 0, us.reply_orders[worst], 0, them.ants)
    is_refuted = _anneal(them, key, trials)
    if is_refuted:
        _add_reply(us, them, them.best)
    return is_refuted


@kernel
def _anneal(side: Record, key: Key, trials: int) -> bool:
    """Improve `orders` against the pool's first reply into `best`, and return whether that succeeded.

    It makes random changes, `trials` for each ant that can reach an enemy, and accepts some that are worse.
    Climbing would miss most attacks, since an attack gains nothing until its second ant joins.
    """
    orders, count = side.orders, 0
    for ant in range(side.ants):
        enemies = 0
        for order in range(ORDERS):
            enemies |= side.contacts[0, ant, order]
        side.attackers[count] = ant
        count += side.is_free[ant] and enemies != 0
    outcome = _simulate(side, 0, orders)
    lead = best = 0.0
    for trial in range(trials * count):
        dice = signed(derive(key, trial) >> np.uint64(1))
        ant = other = side.attackers[(dice & 0xFFFF) * count >> 16]
        old = other_old = orders[ant]
        order = aside = (old + 1 + (dice >> 16 & 3)) % ORDERS
        if side.targets[ant, order] == CLOSED:
            continue
        gain, holder = side.worth[ant, order] - side.worth[ant, old], _holder(side, side.targets[ant, order])
        if holder != _NOBODY:
            other, other_old = holder, orders[holder]
            aside = (other_old + 1 + (dice >> 18 & 3)) % ORDERS
            if not _can_give_way(side, other, aside):
                continue
            gain += side.worth[other, aside] - side.worth[other, other_old]
        orders[ant], orders[other] = order, aside
        changed = _simulate(side, 0, orders)
        gain += changed - outcome
        if gain >= _SLACK[dice >> 20 & 255]:
            lead, outcome = lead + gain, changed
            if lead > best + _MARGIN:
                best = lead
                copy_items(side.best, 0, orders, 0, side.ants)
        else:
            orders[ant], orders[other] = old, other_old
    return best > 0


@kernel
def _can_give_way(side: Record, ant: int, order: int) -> bool:
    cell = side.targets[ant, order]
    return side.is_free[ant] != 0 and cell != CLOSED and _holder(side, cell) == _NOBODY


@rare_kernel
def _climb(side: Record) -> float:
    """Change one order at a time, pushing a friend aside if need be, until none helps. Return the score."""
    best, orders, total = _score(side, side.orders), side.orders, 0.0
    for ant in range(side.ants):
        total += side.worth[ant, orders[ant]]
    ant = unchanged = 0
    while unchanged < side.ants:
        ant, unchanged = as_index(ant + 1 if ant + 1 < side.ants else 0), unchanged + 1
        for order in range(ORDERS if side.is_free[ant] else 0):
            if order == orders[ant] or side.targets[ant, order] == CLOSED:
                continue
            holder = _holder(side, side.targets[ant, order])
            other = as_index(ant if holder == _NOBODY else holder)
            for aside in range(1 if other == ant else ORDERS):
                old, other_old = orders[ant], orders[other]
                gain = side.worth[ant, order] - side.worth[ant, old]
                if other != ant:
                    if not _can_give_way(side, other, aside):
                        continue
                    gain += side.worth[other, aside] - side.worth[other, other_old]
                orders[other] = aside
                orders[ant] = order
                score = _score_change(side, total + gain, ant, old, other, other_old, best + _TINY)
                if score > best + _TINY:
                    best, total, unchanged = score, total + gain, 0
                    for reply in range(side.replies):
                        side.outcomes[reply] = side.trial[reply]
                    break
                orders[ant], orders[other] = old, other_old
    return best


@kernel
def _score_change(
    side: Record, total: float, ant: int, old: int, other: int, other_old: int, bar: float
) -> float:
    """Score `orders` after two ants have changed theirs. It gives up once the score cannot pass `bar`."""
    score, worst = total, np.inf
    for index in range(side.replies):
        reply = as_index(index if index < _GUESSES else side.replies + _GUESSES - 1 - index)  # newest first
        contacts = side.contacts[reply]
        touched = contacts[ant, old] | contacts[ant, side.orders[ant]]
        touched |= contacts[other, other_old] | contacts[other, side.orders[other]]
        outcome = side.trial[reply] = _simulate(side, reply, side.orders) if touched else side.outcomes[reply]
        score += side.weights[reply] * (total + outcome) if reply < _GUESSES else 0.0
        worst = min(worst, outcome)
        if index >= _GUESSES - 1 and score + worst <= bar:
            break
    return score + worst


@rare_kernel
def _score(side: Record, orders: Array) -> float:
    """Return the worst outcome of some orders, plus the weighted outcomes of the first replies."""
    total, score, worst = 0.0, 0.0, np.inf
    for ant in range(side.ants):
        total += side.worth[ant, orders[ant]]
    for reply in range(side.replies):
        outcome = side.outcomes[reply] = _simulate(side, reply, orders)
        score += side.weights[reply] * (total + outcome) if reply < _GUESSES else 0.0
        worst = min(worst, outcome)
    return score + total + worst


@kernel
def _simulate(side: Record, reply: int, orders: Array) -> float:
    """Fight one battle. Return the worth that the side loses, and that the other side keeps, as a cost."""
    contacts, focus, at_least = side.contacts[reply], side.focus[reply], side.at_least
    one = two = three = four = five = six = fighting = 0
    for ant in range(side.ants):
        enemies = contacts[ant, orders[ant]]
        six, five, four = six | five & enemies, five | four & enemies, four | three & enemies
        three, two, one = three | two & enemies, two | one & enemies, one | enemies
        fighting |= signed(enemies != 0) << ant
    at_least[1], at_least[2], at_least[3], at_least[4], at_least[5], at_least[6] = (
        one,
        two,
        three,
        four,
        five,
        six,
    )
    outcome, killed = -side.reply_total[reply], 0
    while fighting:
        ant, fighting = lowest_bit(fighting), fighting & (fighting - 1)
        enemies, count = contacts[ant, orders[ant]], focus[ant, orders[ant]]
        outcome -= side.worth[ant, orders[ant]] * ((enemies & ~at_least[as_index(count + 1)]) != 0)
        killed |= enemies & at_least[count]
    while killed:
        outcome, killed = outcome + side.reply_worth[reply, lowest_bit(killed)], killed & (killed - 1)
    side.simulations += 1
    return outcome


@rare_kernel
def _add_reply(us: Record, them: Record, orders: Array) -> None:
    reply, us.replies = us.replies, us.replies + 1
    contacts, focus, us.reply_total[reply] = us.contacts[reply], us.focus[reply], 0.0
    for ant in range(us.ants):
        for order in range(ORDERS):
            contacts[ant, order] = focus[ant, order] = 0
    for enemy in range(them.ants):
        us.reply_orders[reply, enemy], us.reply_worth[reply, enemy] = (
            orders[enemy],
            them.worth[enemy, orders[enemy]],
        )
        us.reply_total[reply] += us.reply_worth[reply, enemy]
        for order in range(ORDERS):
            ants = them.hits[enemy, orders[enemy], order]
            while ants:
                ant, ants = lowest_bit(ants), ants & (ants - 1)
                contacts[ant, order] |= 1 << enemy
                focus[ant, order] += focus[ant, order] < _MAX_FOCUS


@rare_kernel
def _start(side: Record, orders: Array, way: int, ants: int) -> None:
    """Begin with some orders, and change those of a set of ants in one way, as far as they find room."""
    copy_items(side.orders, 0, orders, 0, side.ants)
    for _ in range(3):  # an ant may have to wait for a friend to make room
        for ant in range(side.ants):
            for order in range(ORDERS if side.is_free[ant] and ants >> ant & 1 else 0):
                if way <= STAY:
                    is_better = order == way
                else:
                    more = side.exposure[ant, order] - side.exposure[ant, side.orders[ant]]
                    is_better = more > 0 if way == _CHARGE else more < 0
                if (
                    is_better
                    and side.targets[ant, order] != CLOSED
                    and _holder(side, side.targets[ant, order]) == _NOBODY
                ):
                    side.orders[ant] = order


@kernel
def _facing(side: Record, ant: int) -> int:
    """Return the set of the other side's ants that could come into range of this one."""
    ants = 0
    for order in range(ORDERS):
        for other in range(ORDERS):
            ants |= side.hits[ant, order, other]
    return ants


@kernel
def _holder(side: Record, cell: int) -> int:
    """Return the ant whose order leads to a cell, or `_NOBODY`."""
    for ant in range(side.ants):
        if side.targets[ant, side.orders[ant]] == cell:
            return ant
    return _NOBODY
