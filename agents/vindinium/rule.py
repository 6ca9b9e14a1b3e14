"""`rule`: eight rules in order of priority. The first that applies decides."""

from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np

from agents.scripted import Search
from agents.vindinium.base import Scratch, VindiniumBot, any_of, look_around, wins_fight
from envs.core.agent import Explanation
from envs.core.grid.paths import UNSEEN
from envs.core.kernel import Array, Compiled, Record, kernel, record
from envs.core.kernel.indices import as_index, signed
from envs.core.rows import Rows
from envs.core.settings import between
from envs.vindinium.boards import AIR, HEROES, MINE, OWNED, TAVERN
from envs.vindinium.features.walks import Walk, explore, walk_in
from envs.vindinium.rules.turn import ATTACK_DAMAGE, BEER_COST, MINE_DAMAGE, THIRST, hits_to_kill
from envs.vindinium.state import NOBODY, STAY, State, after, beside, is_target, places, xy_of

REASONS = (
    "rule 1: keep off the spawn cell of an enemy that may die",
    "rule 2: do not fight an enemy at its spawn cell",
    "rule 3: an enemy is beside us at a tavern, so drink",
    "rule 4: the fight is lost and a tavern is in reach, so run",
    "rule 5: the fight is lost, so die on a neutral mine",
    "rule 5: the fight is lost, so die on the poorest hero's mine",
    "rule 5: the fight is lost, so do all the harm we can",
    "rule 6: an enemy with mines can be killed at once",
    "rule 7: hunt the enemy with many mines",
    "rule 7: drink, to match the enemy with many mines",
    "rule 8: take a mine",
    "rule 8: drink, to take the next mine",
    "rule 8: no mine is in reach",
)
(
    OFF_ITS_SPAWN, NO_FIGHT_AT_SPAWN, BRAWL, RUN, DIE_ON_NEUTRAL, DIE_ON_POOREST, LAST_STAND,
    KILL, HUNT, DRINK_TO_HUNT, TAKE_MINE, DRINK_TO_MINE, WAIT,
) = range(len(REASONS))  # fmt: skip

DECISION = record(action=np.int64, reason=np.int64, goal=np.int64)

_NOWHERE = 0  # a cell of the rim
_ASIDE = "it steps aside"
_Life = between(0, 100)
_Count = between(0, 1000)


class RuleBot(VindiniumBot):
    """A bot that follows the first of eight rules that applies. `REASONS` lists them."""

    @dataclass(frozen=True)
    class Parameters:
        spawn_fear: Annotated[int, _Life, Search(0, 100)] = 40
        """Rule 1: an enemy with at most this much life may die."""
        spawn_steps: Annotated[int, _Count, Search(0, 4)] = 2
        """Rule 2: an enemy is at its spawn cell if it is fewer steps than this from it."""
        brawl_life: Annotated[int, _Life, Search(20, 100)] = 80
        """Rule 3: drink with at most this much life."""
        danger_steps: Annotated[int, _Count, Search(1, 8)] = 3
        """Rules 4 and 5: enemies within this many steps are a threat."""
        fear_mines: Annotated[int, _Count, Search(0, 8)] = 1
        """Rules 4 and 5: a hero with fewer mines has nothing to lose."""
        full_life: Annotated[int, _Life, Search(40, 100)] = 80
        """With more life than this, beer does not help."""
        kill_moves: Annotated[int, _Count, Search(0, 10)] = 2
        """Rule 6: attack if so many moves can kill."""
        rich_share: Annotated[float, between(0, 1), Search(0.1, 1)] = 0.33
        """Rule 7: the share of the mines that makes an enemy worth a hunt."""
        hunt_steps: Annotated[int, _Count, Search(2, 12)] = 4
        """Rule 7: how far to hunt."""
        reserve: Annotated[int, _Life, Search(0, 60)] = 10
        """Rule 8: the life to have left after taking a mine."""
        reserve_per_mine: Annotated[float, between(0, 100), Search(0, 8)] = 0.0
        """Rule 8: the further life to have left for each mine that the hero owns."""
        top_up_life: Annotated[int, _Life, Search(20, 95)] = 70
        """Rule 8: with at most this much life, drink at a tavern that is close by."""
        top_up_steps: Annotated[int, _Count, Search(1, 6)] = 1
        """Rule 8: a tavern is close by within this many steps."""
        steal_steps: Annotated[float, between(-100, 100), Search(-4, 8)] = 0.0
        """Rule 8: an enemy's mine counts as this many steps nearer than a neutral one."""
        leader_steps: Annotated[float, between(-100, 100), Search(0, 10)] = 0.0
        """Rule 8: it counts as nearer by this many more steps if that enemy has the most mines."""

    def act(self, sight: State, rows: Rows) -> Array:
        return self.decide(sight, rows)["action"].copy()

    def decide(self, sight: State, rows: Rows) -> Array:
        """Return a record for each row: the `action`, its `reason` in `REASONS`, and its `goal` cell."""
        self.check(sight)
        decisions = np.empty(len(rows), DECISION)
        _decide(sight, rows.info, self.parameters, self._scratch, decisions)
        return decisions

    def explain(self, sight: State, rows: Rows, actions: Array) -> list[Explanation]:
        explanations = []
        for index, (game, player) in enumerate(zip(rows.game, rows.player, strict=True)):
            decision = self.decide(sight, rows[index : index + 1])[0]
            line = places(sight, game, [sight.heroes[game, player].cell, decision.goal])
            step = _step(sight, game, player, walk_in(self._scratch.walks[0]), decision)
            paths = [] if decision.goal == _NOWHERE or step == _ASIDE else [np.array(line)]
            text, fields = f"{REASONS[decision.reason]}; {step}", {"steps": self._steps(sight, game)}
            explanations.append(Explanation(text, fields=fields, paths=paths))
        return explanations


def _step(sight: State, game: int, player: int, walk: Walk, decision: Record) -> str:
    """Say what a decision's action does about its goal, which is a tavern, a mine or an enemy."""
    tile, is_beside = sight.tiles[game, decision.goal], walk.steps[decision.goal] == 1
    goal = "tavern" if tile == TAVERN else "mine" if tile >= MINE else "enemy"
    if decision.action == STAY:
        return "it stands and hits the enemy" if is_beside and goal == "enemy" else "it waits"
    if not walk.ways[decision.goal] >> decision.action & 1:
        return _ASIDE
    if not is_beside:
        return f"it walks towards the {goal}"
    if goal == "tavern":
        return "it drinks"
    return "it takes the mine" if sight.heroes[game, player].life > MINE_DAMAGE else "it dies on the mine"


class _Situation(NamedTuple):
    """What every rule looks at."""

    bot: Record
    status: Record
    heroes: Array
    tiles: Array
    player: int
    walk: Walk
    sites: Array
    """The cells of the taverns and mines that the hero can reach, nearest first."""


@Compiled
def _decide(sight: State, rows: Array, parameters: Array, scratch: Scratch, decisions: Array) -> None:
    for index in range(len(rows)):
        row, decision, walk = rows[index], decisions[index], walk_in(scratch.walks[0])
        game, player = as_index(row.game), as_index(row.player)
        bot, status = parameters[game], sight.games[game]
        sites = walk.sites[: look_around(sight, game, player, scratch, bot.spawn_fear)]
        now = _Situation(bot, status, sight.heroes[game], sight.tiles[game], player, walk, sites)
        reason, goal, ways = _apply_rules(now, walk_in(scratch.walks[1]))
        exits = _ways_off_a_feared_spawn(now, scratch.terrain)
        if exits:
            reason, ways = OFF_ITS_SPAWN, ways & exits or exits
        decision.action, decision.reason, decision.goal = any_of(ways, row.dice), reason, goal


@kernel
def _ways_off_a_feared_spawn(now: _Situation, terrain: Array) -> int:
    """Rule 1 for a hero that already stands on the spawn cell of an enemy that has since weakened."""
    here, ways = now.heroes[now.player].cell, 0
    for offset in range(1, HEROES):
        enemy = now.heroes[after(now.player, offset)]
        if enemy.spawn == here and enemy.life <= now.bot.spawn_fear:
            for direction in range(STAY):
                ways |= (terrain[beside(now.status.stride, here, direction)] == AIR) << direction
    return ways


@kernel
def _apply_rules(now: _Situation, enemy_walk: Walk) -> tuple[int, int, int]:
    """Rules 2 to 8. Returns the reason, the goal, and a bit for each direction that serves it."""
    bot, hero, steps, ways = now.bot, now.heroes[now.player], now.walk.steps, now.walk.ways
    tavern = _nearest_tavern(now, 0)
    threat, is_engaged, toward_threats = _threats(now)

    if is_engaged and steps[tavern] == 1 and hero.life <= bot.brawl_life:
        return BRAWL, tavern, signed(ways[tavern])

    if threat != NOBODY and hero.mines >= bot.fear_mines and hero.life <= bot.full_life:
        return _retreat(now, threat, tavern, toward_threats)

    victim, has_spared = _victim(now)
    if victim != NOBODY:
        return KILL, signed(now.heroes[victim].cell), _attack(now, victim)

    rich = _rich_enemy(now, enemy_walk)
    if rich != NOBODY and _is_at_its_spawn(now, rich):
        has_spared = True
    elif rich != NOBODY and _can_beat(now, rich, 1):
        return HUNT, signed(now.heroes[rich].cell), _attack(now, rich)
    elif rich != NOBODY and tavern != _NOWHERE and hero.life <= bot.full_life:
        return DRINK_TO_HUNT, tavern, signed(ways[tavern])

    reason, goal, chosen = _mine(now, tavern)
    return NO_FIGHT_AT_SPAWN if has_spared else reason, goal, chosen & ~toward_threats or chosen


@kernel
def _nearest_tavern(now: _Situation, shunned: int) -> int:
    """Find the nearest tavern at which the hero can pay on arrival, not starting in a `shunned` direction."""
    hero = now.heroes[now.player]
    for cell in now.sites:
        can_pay = hero.gold + hero.mines * (signed(now.walk.steps[cell]) - 1) >= BEER_COST
        if now.tiles[cell] == TAVERN and can_pay and now.walk.ways[cell] & ~shunned:
            return signed(cell)
    return _NOWHERE


@kernel
def _steps_to(now: _Situation, enemy: int) -> int:
    return signed(now.walk.steps[now.heroes[enemy].cell])


@kernel
def _can_beat(now: _Situation, enemy: int, attackers: int) -> bool:
    """From further than two steps, the enemy can see to it that it hits first."""
    steps = _steps_to(now, enemy)
    life = max(now.heroes[now.player].life - max(steps - 2, 0), 1)
    return wins_fight(life, signed(now.heroes[enemy].life), steps <= 2, attackers)


@kernel
def _threats(now: _Situation) -> tuple[int, bool, int]:
    """Return the nearest close enemy that would win, whether any is adjacent, and the ways to all winners."""
    attackers, threat, is_engaged, ways = 0, NOBODY, False, 0
    for offset in range(1, HEROES):
        steps = _steps_to(now, after(now.player, offset))
        attackers, is_engaged = attackers + (steps <= 2), is_engaged or steps == 1
    for offset in range(1, HEROES):
        enemy = after(now.player, offset)
        steps = _steps_to(now, enemy)
        if steps <= now.bot.danger_steps and not _can_beat(now, enemy, max(attackers, 1)):
            ways |= signed(now.walk.ways[now.heroes[enemy].cell])
            if threat == NOBODY or steps < _steps_to(now, threat):
                threat = enemy
    return threat, is_engaged, ways


@kernel
def _attack(now: _Situation, enemy: int) -> int:
    """Return the ways to an enemy, or none if it is adjacent, since a hero that stays hits its neighbours."""
    return signed(now.walk.ways[now.heroes[enemy].cell]) if _steps_to(now, enemy) > 1 else 0


@kernel
def _retreat(now: _Situation, threat: int, nearest: int, toward_threats: int) -> tuple[int, int, int]:
    """Rules 4 and 5. A pursuer hits at every step if it starts beside the hero, and otherwise never."""
    hero, steps, ways, gap = now.heroes[now.player], now.walk.steps, now.walk.ways, _steps_to(now, threat)
    away, loss = _nearest_tavern(now, toward_threats), ATTACK_DAMAGE + THIRST
    if away != _NOWHERE and (gap > 1 or hero.life > loss * (signed(steps[away]) - 1)):
        return RUN, away, signed(ways[away]) & ~toward_threats
    if nearest != _NOWHERE and hero.life > loss * (signed(steps[nearest]) - 1):
        return RUN, nearest, signed(ways[nearest])

    poorest = after(now.player, 1)
    for offset in range(2, HEROES):
        if now.heroes[after(now.player, offset)].gold < now.heroes[poorest].gold:
            poorest = after(now.player, offset)
    if hero.life <= MINE_DAMAGE:
        for tile in (signed(MINE), OWNED + poorest):
            for cell in now.sites:
                if now.tiles[cell] == tile and steps[cell] <= max(gap - 1, 1):
                    reason = DIE_ON_NEUTRAL if tile == MINE else DIE_ON_POOREST
                    return reason, signed(cell), signed(ways[cell])
    return LAST_STAND, signed(now.heroes[threat].cell), _attack(now, threat) if gap <= 2 else 0


@kernel
def _is_at_its_spawn(now: _Situation, enemy: int) -> bool:
    x, y = xy_of(now.status.stride, now.heroes[enemy].cell)
    spawn_x, spawn_y = xy_of(now.status.stride, now.heroes[enemy].spawn)
    return abs(x - spawn_x) + abs(y - spawn_y) < now.bot.spawn_steps


@kernel
def _victim(now: _Situation) -> tuple[int, bool]:
    """Rule 6: the enemy with the most mines that can be killed soon, and whether rule 2 spared one."""
    victim, most, has_spared = NOBODY, 0, False
    for offset in range(1, HEROES):
        index = after(now.player, offset)
        enemy = now.heroes[index]
        moves = max(_steps_to(now, index) - 2, 0) + hits_to_kill(enemy.life)
        if enemy.mines > most and moves <= now.bot.kill_moves and _can_beat(now, index, 1):
            if _is_at_its_spawn(now, index):
                has_spared = True
            else:
                victim, most = index, signed(enemy.mines)
    return victim, has_spared


@kernel
def _steps_to_any_mine(now: _Situation, walk: Walk, sites: int) -> int:
    for cell in walk.sites[:sites]:
        if now.tiles[cell] >= MINE:
            return signed(walk.steps[cell])
    return UNSEEN


@kernel
def _rich_enemy(now: _Situation, enemy_walk: Walk) -> int:
    """Rule 7: an enemy with a large share of the mines that is further from all mines than the hero is."""
    for offset in range(1, HEROES):
        index = after(now.player, offset)
        enemy = now.heroes[index]
        is_rich = enemy.mines >= max(now.bot.rich_share * now.status.mines, 1)
        if is_rich and _steps_to(now, index) <= now.bot.hunt_steps:
            sites = explore(now.tiles, now.status.stride, enemy.cell, enemy_walk)
            if _steps_to_any_mine(now, enemy_walk, sites) > _steps_to_any_mine(now, now.walk, len(now.sites)):
                return index
    return NOBODY


@kernel
def _mine(now: _Situation, tavern: int) -> tuple[int, int, int]:
    """Rule 8. A hero that is too weak and cannot pay for beer dies on the mine, which restores its life."""
    bot, hero, steps, ways = now.bot, now.heroes[now.player], now.walk.steps, now.walk.ways
    most = 0
    for offset in range(1, HEROES):
        most = max(most, now.heroes[after(now.player, offset)].mines)
    mine, least = _NOWHERE, np.inf
    for cell in now.sites:
        tile, cost = now.tiles[cell], float(steps[cell])
        if tile >= OWNED:
            cost -= bot.steal_steps + bot.leader_steps * (now.heroes[tile - OWNED].mines == most)
        if is_target(tile, now.player) and cost < least:
            mine, least = signed(cell), cost

    if mine == _NOWHERE:
        is_served = steps[tavern] == 1 and hero.life > bot.top_up_life
        return WAIT, tavern, 0 if tavern == _NOWHERE or is_served else signed(ways[tavern])
    left = hero.life - (steps[mine] - 1) - MINE_DAMAGE
    reserve = bot.reserve + bot.reserve_per_mine * hero.mines
    is_weak = left <= 0 or (left <= reserve and hero.life <= bot.full_life)
    is_passing = hero.life <= bot.top_up_life and steps[tavern] <= bot.top_up_steps
    if tavern != _NOWHERE and (is_weak or is_passing):
        return DRINK_TO_MINE, tavern, signed(ways[tavern])
    return TAKE_MINE, mine, signed(ways[mine])
