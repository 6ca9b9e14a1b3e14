"""A match with exactly one row a game, for libraries that know of one agent only."""

from collections.abc import Callable
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from envs.core.batch.driver import HOLD, PLAY, START
from envs.core.batch.episodes import NEVER, STEER, credit, name_row, new_terms, next_episode, pay
from envs.core.batch.frames import stack_frames
from envs.core.errors import InputError
from envs.core.game import NO_UNIT
from envs.core.kernel import Array, Compiled, record
from envs.core.kernel.arrays import copy_items
from envs.core.kernel.packed import PackedArguments
from envs.core.match import Match
from envs.core.rows import TABLES, Results, Rows, new_result_buffers, new_row_buffers
from envs.core.stored import stored_as

_CURSOR = record(
    decisions=np.int64,  # in this game
    slot=np.int32,  # the units before it have their orders for this turn
    needs_row=np.bool_,
    turn_done=np.bool_,  # in this step
    ended=np.bool_,  # in this step
)


@stored_as("cursors")
class _Cursors(NamedTuple):
    cursors: Array


@cache
def _advancer(engine: Any, view: Any) -> Compiled:
    steers, tells_time = hasattr(engine, "steer"), hasattr(engine, "is_time_up")

    def advance(
        bundle: PackedArguments, commands: Array, actions: Array, is_new_step: bool
    ) -> tuple[int, int]:
        """Give orders, then show each game's next unit, or ask in `commands` for a turn or a new game.

        The tables are by game. Returns how many games ask, and how many have ended in this step.
        """
        state, sight, canvas = bundle.state, bundle.sight, bundle.canvas
        ledger, terms, frame_size = bundle.ledger, bundle.terms[0], bundle.frame_size
        rows, closed, finished = bundle.rows, bundle.closed, bundle.finished
        cursors, seats = bundle.cursors, ledger.accounts.shape[1]
        older = rows.observation.shape[1] - frame_size
        action_at = asking = ended = 0

        for game in range(len(cursors)):
            cursor, episode, command = cursors[game], ledger.episodes[game], commands[game]
            row, player = rows.info[game], episode.seat
            accounts, team = ledger.accounts[game, player], ledger.players[game, player]
            commands[game] = HOLD
            if is_new_step:
                cursor.ended = cursor.turn_done = False
                row.reward = 0.0
                if command == START:
                    commands[game], cursor.needs_row = START, False
                elif command == PLAY and episode.live:
                    if steers and actions[action_at] == STEER:
                        control = ledger.controls[game, player, cursor.slot]
                        engine.steer(state, game, player, cursor.slot, control)
                    else:
                        engine.order(state, game, player, cursor.slot, actions[action_at])
                    accounts[cursor.slot].has_row, accounts[cursor.slot].has_acted = False, True
                    cursor.decisions += 1
                    cursor.needs_row = True
                action_at += episode.live
            elif command == START:
                cursor.decisions, cursor.slot, cursor.needs_row = 0, 0, True

            if cursor.needs_row and episode.live:
                used = engine.slots_used(state, game, player)
                while cursor.slot < used and not accounts[cursor.slot].has_row:
                    cursor.slot += 1
                if cursor.slot == used:
                    commands[game], cursor.slot = PLAY, 0
                    cursor.turn_done |= cursor.decisions > 0

            if cursor.needs_row and commands[game] == HOLD:
                cursor.needs_row = False
                over = not episode.live
                ends = over or cursor.decisions >= terms.step_limit
                # A game that is over shows the unit that decided last. If that is gone, its row stays,
                # unless a learner goes on from it: a game that is cut off shows any unit that lives.
                slot, used = row.slot if over else cursor.slot, engine.slots_used(state, game, player)
                shows = not over or (slot < used and engine.unit_id(state, game, player, slot) == row.id)
                is_cut_off = tells_time and over and terms.hides_time and engine.is_time_up(state, game)
                for other in range(used if is_cut_off else 0):
                    if not shows and engine.unit_id(state, game, player, other) != NO_UNIT:
                        slot, shows = other, True
                terminated = over and not (is_cut_off and shows)
                if shows:
                    observation = rows.observation[game]
                    view.observe(sight, canvas, game, player, slot, observation[older:])
                    if older:
                        history = ledger.frames[game, player, slot]
                        stack_frames(history, observation, frame_size, accounts[slot].has_acted)
                    engine.mask(sight, game, player, slot, rows.mask[game])
                    name_row(row, episode, game, player, slot, engine.unit_id(state, game, player, slot))
                row.first = row.new_game = cursor.decisions == 0

                potential = 0.0 if over else team.potential
                if not over and (cursor.turn_done or row.first):
                    potential = engine.player_potential(state, game, player)
                if ends:
                    credit(team, 0.0, True)
                # What came before the first decision is paid with it.
                due = team.due if row.first else 0.0
                team.due -= due
                row.reward = pay(team, terms, potential)
                team.due, team.had_row = due, True

                if ends:
                    closed.info[game] = row
                    closed.info[game].terminated, closed.info[game].truncated = terminated, not terminated
                    copy_items(closed.observation[game], 0, rows.observation[game], 0, older + frame_size)
                    copy_items(closed.mask[game], 0, rows.mask[game], 0, rows.mask.shape[1])
                    result = finished.info[game]
                    result.game, result.seed, result.seat = game, episode.seed, player
                    result.turns = engine.turns(state, game)
                    for other in range(seats):
                        finished.scores[game, other] = engine.score(state, game, other)
                        finished.ranks[game, other] = engine.rank(state, game, other)
                    cursor.ended, episode.live = True, False
                    if terms.autoreset:
                        next_episode(episode)
                        commands[game] = START

            asking += commands[game] != HOLD
            ended += cursor.ended
        return asking, ended

    name = f"{engine.__name__}.{view.__name__}"
    return Compiled(advance, f"single decisions of {engine.__name__} with {view.__name__}", name)


class SequentialUnits(Match):
    """The episode is the player's, and each step decides one of its units.

    Each order reaches the game at once, so the next unit's view and mask show it. The player's
    change in score comes with the turn's last decision, and `max_episode_steps` counts decisions.
    """

    turn_done: Array
    """By game: whether the last step played a turn. The next step overwrites it."""

    def _new_terms(self) -> Array:
        """The driver only plays turns: rows, step limits and new games are this class's business."""
        terms = new_terms(self.scenario, autoreset=False)
        terms["writes_rows"], terms["step_limit"] = False, NEVER
        return terms

    def _new_groups(self, games: int, slots: int) -> dict[str, Any]:
        return super()._new_groups(games, slots) | {
            "rows": new_row_buffers(self.scenario, 0, self._frame_size),
            "closed": new_row_buffers(self.scenario, 0, self._frame_size),
            "units": _Cursors(np.zeros(games, _CURSOR)),
            "decisions": new_row_buffers(self.scenario, games, self._frame_size),
            "endings": new_row_buffers(self.scenario, games, self._frame_size),
            "results": new_result_buffers(games, self.scenario.seats),
        }

    def _adopt(self, groups: dict[str, Any]) -> None:
        self._cursors = groups["units"].cursors
        self.turn_done = self._cursors["turn_done"]
        self._tables = tuple(groups[name] for name in ("decisions", "endings", "results"))
        super()._adopt(groups)
        terms = new_terms(self.scenario, self.autoreset)
        tables = dict(zip(TABLES, self._tables, strict=True))
        self._own_bundle = PackedArguments(**self.world, **tables, terms=terms, cursors=self._cursors)

    @cached_property
    def _advance(self) -> Callable[..., tuple[int, int]]:
        game = self.scenario.game
        advancer = _advancer(game.engine, game.views[self.scenario.options.view])
        return advancer.bind(self._own_bundle, self._all_play, np.zeros(0, np.int64), True)

    def _run(self, commands: Array, actions: Array) -> tuple[Rows, Rows, Results]:
        commands = commands.copy()
        asking, ended = self._advance(self._own_bundle, commands, actions, True)
        while asking:
            Match._run(self, commands, actions)
            asking, ended = self._advance(self._own_bundle, commands, actions, False)
            if ended:
                self._check_decided()
        if ended or self._shows_copies:
            self._present()
        return self.rows, self.closed, self.finished

    def _check_decided(self) -> None:
        """An episode without a step cannot be shown, and new games like it might follow for ever."""
        unplayed = self._cursors["ended"] & (self._cursors["decisions"] == 0) & ~self.live
        for result in self._tables[2].info[unplayed]:
            raise InputError(
                f"{self.scenario.spec} ends before seat {result.seat} decides, with seed {result.seed}"
            )

    def _show(self, rows: int, closed: int, finished: int) -> None:
        self._counts = (rows, closed, finished)
        self._present()
        self._shows_copies = True  # the step that calls this may not be over

    def _present(self) -> None:
        live, ended, shape = self.live, self._cursors["ended"], self.scenario.layout.shape
        decisions, endings, results = self._tables
        self.rows = Rows.filled(decisions, self.games, shape)
        self._shows_copies = not live.all() or ended.any()
        if not live.all():
            self.rows = self.rows[live]
        self.closed = Rows.filled(endings, self.games, shape)[ended]
        self.finished = Results(*(buffer[ended] for buffer in results))
