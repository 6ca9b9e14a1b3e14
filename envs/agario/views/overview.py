"""A whole Agario game as the planes of `envs.core.game.Boards`, with fog and without."""

import math

from envs.agario import orders
from envs.agario.config import CONTEST_RANGES, EJECTION_MASS, Config
from envs.agario.rules.fog import SIGHT_OFFSET, sight_radius
from envs.agario.rules.food import grid_index
from envs.agario.state import CELLS, NONE, Sight, State
from envs.core.grid.drawing import Drawing, add, as_floats, fill_row, mark, named_planes, owners, seats_after
from envs.core.kernel import Array, Record, kernel
from envs.core.view import Layout

FOOD, VIRUSES, NUMBERS, FIRST_PLAYER = range(4)

_MASS_UNIT, _SCORE_UNIT = 100, 1000
_TOP_FOOD, _TOP_VIRUSES, _TOP_FRAGMENTS, _TOP_SCORE = 0.51, 2.55, 10.2, 2.55
_HIGHS = tuple(float(high) for _, high in CONTEST_RANGES.values())
_FIRST_SCORE = 1 + len(_HIGHS)


def overview(state: State, game: int) -> Array:
    """Return one whole game as float32 planes of shape (3 + players, 32, 32).

    The planes cover the world with a grid. An object's mass counts in the cell of its centre, in hundreds.

    - Plane 0 has the mass of food and ejections.
    - Plane 1 has the mass of viruses.
    - Plane 2 has one number in each of its first rows. Row 0 is the share of the ticks that has been played.
      Rows 1 to 8 are `food_mass`, `max_fragments`, `fusion_ticks`, `virus_radius`, `virus_split_mass`,
      `viscosity`, `inertia_factor` and `speed_factor`, each divided by the top of the contest's range. From
      row 9 on come the players' scores, in thousands.
    - Plane 3 + p has the mass of player p's fragments.
    """
    return as_floats(draw_state, state, game, (FIRST_PLAYER + state.players.shape[1], CELLS, CELLS))


def _names(config: Config) -> list[str]:
    return ["food", "viruses", "numbers", *(f"{who} fragments" for who in owners(config.players))]


def state_layout(config: Config) -> Layout:
    return named_planes(_names(config), CELLS, CELLS)


def board_layout(config: Config) -> Layout:
    return named_planes([*_names(config), "visible"], CELLS, CELLS)


@kernel
def draw_state(state: State, game: int, player: int, out: Drawing, follows: bool) -> None:
    rules, progress, players = state.rules[game], state.games[game], state.players.shape[1]
    for slot in range(progress.food_slots):
        if state.food[game, slot].id != NONE:
            _add_mass(out, FOOD, rules, state.food[game, slot], rules.food_mass, _TOP_FOOD)
    for index in range(progress.ejections):
        _add_mass(out, FOOD, rules, state.ejections[game, index], EJECTION_MASS, _TOP_FOOD)
    for virus in state.viruses[game, : progress.viruses]:
        _add_mass(out, VIRUSES, rules, virus, virus.mass, _TOP_VIRUSES)
    for fragment in state.fragments[game, : progress.fragments]:
        plane = FIRST_PLAYER + seats_after(player, fragment.owner, players)
        _add_mass(out, plane, rules, fragment, fragment.mass, _TOP_FRAGMENTS)
    _put_numbers(out, rules, progress.tick, follows)
    for owner in range(players):
        row = _FIRST_SCORE + seats_after(player, owner, players)
        fill_row(out, NUMBERS, row, state.players[game, owner].score / _SCORE_UNIT, _TOP_SCORE)


@kernel
def draw_board(sight: Sight, game: int, player: int, out: Drawing, follows: bool) -> None:
    """The contest tells a player no scores, so their rows stay empty."""
    rules, counts, players = sight.rules[game], sight.counts[game, player], sight.counts.shape[1]
    for food in sight.seen_food[game, player, : counts.food]:
        _add_mass(out, FOOD, rules, food, rules.food_mass, _TOP_FOOD)
    for ejection in sight.seen_ejections[game, player, : counts.ejections]:
        _add_mass(out, FOOD, rules, ejection, EJECTION_MASS, _TOP_FOOD)
    for virus in sight.seen_viruses[game, : counts.viruses]:
        _add_mass(out, VIRUSES, rules, virus, virus.mass, _TOP_VIRUSES)
    for own in sight.own[game, player, : counts.own]:
        _add_mass(out, FIRST_PLAYER, rules, own, own.mass, _TOP_FRAGMENTS)
        _mark_sight(out, FIRST_PLAYER + players, rules, own, sight_radius(own.radius, counts.own))
    for enemy in sight.enemies[game, player, : counts.enemies]:
        plane = FIRST_PLAYER + seats_after(player, enemy.owner, players)
        _add_mass(out, plane, rules, enemy, enemy.mass, _TOP_FRAGMENTS)
    _put_numbers(out, rules, counts.tick, follows)


@kernel
def _add_mass(out: Drawing, plane: int, rules: Record, body: Record, mass: float, top: float) -> None:
    y, x = grid_index(body.y, rules.cells_down), grid_index(body.x, rules.cells_across)
    add(out, plane, y, x, mass / _MASS_UNIT, top)


@kernel
def _put_numbers(out: Drawing, rules: Record, tick: int, follows: bool) -> None:
    fill_row(out, NUMBERS, 0, tick / rules.ticks)
    if not follows:
        constants = (
            rules.food_mass,
            float(rules.max_fragments),
            float(rules.fusion_ticks),
            rules.virus_radius,
            rules.virus_split_mass,
            rules.viscosity,
            rules.inertia_factor,
            rules.speed_factor,
        )
        for index in range(len(constants)):
            fill_row(out, NUMBERS, 1 + index, constants[index] / _HIGHS[index])


@kernel
def _mark_sight(out: Drawing, plane: int, rules: Record, own: Record, radius: float) -> None:
    """Mark the cells whose middles a fragment sees. One that stands still counts as having no direction."""
    ahead = SIGHT_OFFSET / max(math.hypot(own.vx, own.vy), 1e-9)
    x, y, down, across = own.x + own.vx * ahead, own.y + own.vy * ahead, rules.cells_down, rules.cells_across
    for row in range(grid_index(y - radius, down), grid_index(y + radius, down) + 1):
        for column in range(grid_index(x - radius, across), grid_index(x + radius, across) + 1):
            if ((column + 0.5) / across - x) ** 2 + ((row + 0.5) / down - y) ** 2 < radius**2:
                mark(out, plane, row, column, 1.0)


@kernel
def cell(sight: Sight, game: int, player: int, slot: int) -> tuple[int, int]:
    """A player is at its centre of mass."""
    x, y, _ = orders.centre(sight, game, player)
    return grid_index(y, sight.rules[game].cells_down), grid_index(x, sight.rules[game].cells_across)
