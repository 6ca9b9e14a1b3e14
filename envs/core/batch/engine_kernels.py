"""The kernels that call a game's engine to give an order, write a row or write a result.

The driver, `SequentialUnits`, `Observer` and `Glance` all use them. Each function here returns a kernel
that closes over the game's modules, so Numba compiles it for that game and drops the branches that the game
does not need.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from envs.core.batch.episodes import STEER, EpisodeState, add_gain, take_reward
from envs.core.game import Canvas, Sight, State
from envs.core.kernel import Array, Record, kernel, rare_kernel
from envs.core.kernel.arrays import copy_items
from envs.core.kernel.indices import as_index
from envs.core.rng import derive
from envs.core.rows import ResultBuffers, RowBuffers


class RowSource(NamedTuple):
    """What a row's observation and mask are made from."""

    sight: Sight
    canvas: Canvas
    frames: Array
    """By game, player and slot: the stacked observations of the unit's last row."""
    frame_size: int
    """The length of one observation before stacking, or 0 for rows without observations."""


@rare_kernel
def _stack_frames(history: Array, stack: Array, size: int, had_row: bool, is_repeat: bool) -> None:
    """Fill in the older frames before the newest, which ends `stack`. A new unit repeats its only frame."""
    older = len(stack) - size
    if had_row:
        copy_items(stack, 0, history, 0 if is_repeat else size, older)
    else:
        for at in range(0, older, size):
            copy_items(stack, at, stack, older, size)
    copy_items(history, 0, stack, 0, len(stack))


@cache
def row_writer(engine: Any, observe: Callable[..., None], observes: bool = True) -> Callable[..., Record]:
    """Return the kernel that writes a row. Without `observes`, neither `observe` nor frames are compiled."""

    @kernel
    def write_row(
        source: RowSource,
        table: RowBuffers,
        at: int,
        episode: Record,
        game: int,
        player: int,
        slot: int,
        unit_id: int,
        had_row: bool,
        is_repeat: bool,
    ) -> Record:
        """Write a unit's observation, mask, identity and dice into row `at`, and return the row's record.

        The caller sets the reward and the flags. `had_row` says that the unit has earlier frames to stack,
        and `is_repeat` that its last row showed this same step.
        """
        observation, size = table.observation[at], source.frame_size
        older = len(observation) - size
        if observes and size:
            observe(source.sight, source.canvas, game, player, slot, observation[as_index(older) :])
        if observes and older:
            _stack_frames(source.frames[game, player, slot], observation, size, had_row, is_repeat)
        engine.mask(source.sight, game, player, slot, table.mask[at])
        row = table.info[at]
        row.game, row.player, row.slot, row.id = game, player, slot, unit_id
        row.dice = derive(derive(episode.dice, (unit_id << 16) + player), episode.steps)
        return row

    return write_row


@cache
def result_writer(engine: Any) -> Callable[..., None]:
    @rare_kernel
    def write_result(state: State, table: ResultBuffers, at: int, episode: Record, game: int) -> None:
        result = table.info[at]
        result.game, result.seed, result.seat = game, episode.seed, max(episode.seat, 0)
        result.turns = engine.turns(state, game)
        for player in range(table.scores.shape[1]):
            table.scores[at, player] = engine.score(state, game, player)
            table.ranks[at, player] = engine.rank(state, game, player)

    return write_result


@cache
def order_giver(engine: Any) -> Callable[..., None]:
    steers = hasattr(engine, "steer")

    @kernel
    def give_order(state: State, controls: Array, game: int, player: int, slot: int, action: int) -> None:
        if steers and action == STEER:
            engine.steer(state, game, player, slot, controls[game, player, slot])
        else:
            engine.order(state, game, player, slot, action)

    return give_order


@cache
def cutoff_test(engine: Any) -> Callable[..., bool]:
    tells_time = hasattr(engine, "is_time_up")

    @kernel
    def is_cut_off(state: State, options: Record, game: int) -> bool:
        """Whether a game ended at a turn limit that the view hides, which counts as a truncation."""
        if tells_time:
            return options.hides_time and engine.is_time_up(state, game)
        return False

    return is_cut_off


@cache
def team_payer(engine: Any) -> tuple[Callable[..., None], Callable[..., None]]:
    """Return the kernels that fill a game's `TEAM` records: one for before its turn, and one for after it."""
    is_cut_off, has_fleets = cutoff_test(engine), hasattr(engine, "player_potential")

    @kernel
    def potential_of(state: State, options: Record, game: int, player: int) -> float:
        if not options.shaping:
            return 0.0
        if has_fleets:
            return engine.player_potential(state, game, player)
        return engine.potential(state, game, player, 0)

    @kernel
    def prepare_teams(state: State, tracked: EpisodeState, options: Record, teams: Array, game: int) -> None:
        """Clear the records. Rewards begin here for a new game, and for one that was not tracked so far."""
        for player in range(teams.shape[1]):
            team, account = teams[game, player], tracked.teams[game, player]
            team.reward, team.terminated, team.truncated = 0.0, False, False
            if tracked.episodes[game].live and not account.had_row:
                take_reward(account, options, potential_of(state, options, game, player))
                account.had_row = True

    @kernel
    def pay_teams(
        state: State, tracked: EpisodeState, options: Record, teams: Array, game: int, over: bool
    ) -> None:
        ends, terminated = not tracked.episodes[game].live, over and not is_cut_off(state, options, game)
        for player in range(teams.shape[1]):
            team, account = teams[game, player], tracked.teams[game, player]
            add_gain(account, 0.0, ends)
            team.reward = take_reward(
                account, options, 0.0 if over else potential_of(state, options, game, player)
            )
            team.terminated, team.truncated = terminated, ends and not terminated

    return prepare_teams, pay_teams
