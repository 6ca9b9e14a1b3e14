"""The compiled loop that steps a batch, written once and specialised for each game and view."""

from functools import cache
from typing import Any

import numpy as np

from envs.core.game import NO_UNIT, Canvas, Sight, State
from envs.core.kernel import Array, Compiled, Record, kernel
from envs.core.ledger import Ledger, credit, open_account, pay
from envs.core.memory import copy_items
from envs.core.rng import derive
from envs.core.seeds import training_seed
from envs.core.tables import ResultBuffers, RowBuffers

# What a step does with each game.
PLAY, HOLD, START = range(3)

_DICE_STREAM = np.uint64(0xD1CE)


@kernel
def _begin_episode(ledger: Ledger, terms: Record, game: int) -> None:
    episode = ledger.episodes[game]
    episode.steps = 0
    episode.next_payday = terms.payday_every
    episode.dice = derive(_DICE_STREAM, episode.seed)
    episode.live = True
    for player in range(ledger.accounts.shape[1]):
        for slot in range(ledger.accounts.shape[2]):
            open_account(ledger.accounts[game, player, slot], NO_UNIT)


@kernel
def _stack_frames(history: Array, stack: Array, size: int, had_row: bool) -> None:
    """Put the older frames before the newest, which ends `stack`. A new unit repeats its only frame."""
    older = len(stack) - size
    if had_row:
        copy_items(stack, 0, history, size, older)
    else:
        for at in range(0, older, size):
            copy_items(stack, at, stack, older, size)
    copy_items(history, 0, stack, 0, len(stack))


@cache
def driver(engine: Any, view: Any) -> Compiled:
    """Return the step function for an `Engine` and a `View`.

    It closes over the two modules: closing over their functions would defeat Numba's disk cache.
    """

    def step(
        state: State,
        sight: Sight,
        canvas: Canvas,
        ledger: Ledger,
        all_terms: Array,
        rows: RowBuffers,
        closed: RowBuffers,
        finished: ResultBuffers,
        frame_size: int,
        commands: Array,
        actions: Array,
        first_game: int,
        end_game: int,
        action_at: int,
    ) -> tuple[int, int, int, int]:
        """Step a range of games, whose actions begin at `action_at`, into that range's part of the tables.

        Returns where its rows, closed rows and results end, and the slots that the next step needs.
        """
        terms = all_terms[0]
        _, seats, slots = ledger.accounts.shape
        row_at = closed_at = first_game * seats * slots
        finished_at = first_game
        slots_needed = 0
        older = rows.observation.shape[1] - frame_size

        # Numba inlines these inner functions.
        def write_row(table: RowBuffers, at: int, game: int, player: int, slot: int, is_new: bool) -> Record:
            account, episode = ledger.accounts[game, player, slot], ledger.episodes[game]
            observation = table.observation[at]
            view.observe(sight, canvas, game, player, slot, observation[older:])
            if older and is_new:
                _stack_frames(ledger.frames[game, player, slot], observation, frame_size, account.had_row)
            elif older:
                copy_items(observation, 0, ledger.frames[game, player, slot], 0, older)
            engine.mask(sight, game, player, slot, table.mask[at])
            row = table.info[at]
            row.game, row.player, row.slot, row.id = game, player, slot, account.id
            row.dice = derive(derive(episode.dice, (account.id << 16) + player), episode.steps)
            row.first = not account.has_acted
            return row

        for game in range(first_game, end_game):
            episode, command = ledger.episodes[game], commands[game]

            for player in range(seats):
                for slot in range(engine.slots_used(state, game, player)):
                    account = ledger.accounts[game, player, slot]
                    if account.has_row:
                        if command == PLAY:
                            engine.order(state, game, player, slot, actions[action_at])
                            account.has_row, account.has_acted = False, True
                        action_at += 1

            if command == PLAY and episode.live:
                engine.play(state, game)
                view.refresh(sight, canvas, game, False)
                episode.steps += 1
                payday = episode.steps == episode.next_payday
                if payday:
                    episode.next_payday += terms.payday_every
                over = engine.is_over(state, game)
                episode.live = not over and episode.steps < terms.step_limit

                for player in range(seats):
                    for slot in range(engine.slots_used(state, game, player)):
                        account = ledger.accounts[game, player, slot]
                        if account.id == NO_UNIT:
                            continue
                        terminated = over or engine.unit_id(state, game, player, slot) != account.id
                        ends = terminated or not episode.live
                        credit(account, engine.gain(state, game, player, slot), payday or ends)
                        if ends and account.had_row:
                            row = write_row(closed, closed_at, game, player, slot, True)
                            potential = 0.0 if terminated else engine.potential(state, game, player, slot)
                            row.reward = pay(account, terms, potential)
                            row.terminated, row.truncated = terminated, not terminated
                            closed_at += 1
                        if ends:
                            account.id = NO_UNIT

                if not episode.live:
                    result = finished.info[finished_at]
                    result.game, result.seed, result.turns = game, episode.seed, engine.turns(state, game)
                    for player in range(seats):
                        finished.scores[finished_at, player] = engine.score(state, game, player)
                        finished.ranks[finished_at, player] = engine.rank(state, game, player)
                    finished_at += 1
                    if terms.autoreset:
                        episode.number += 1
                        episode.seed = training_seed(episode.first_seed, episode.number)
                        command = START

            if command == START:
                _begin_episode(ledger, terms, game)
                engine.reset(state, game, episode.seed)
                view.refresh(sight, canvas, game, True)

            if not episode.live:
                continue
            slots_needed = max(slots_needed, engine.slots_needed(state, game))
            for player in range(seats):
                for slot in range(engine.slots_used(state, game, player)):
                    unit = engine.unit_id(state, game, player, slot)
                    if unit == NO_UNIT:
                        continue
                    account = ledger.accounts[game, player, slot]
                    if account.id == NO_UNIT:
                        open_account(account, unit)
                    if engine.must_act(state, game, player, slot):
                        row = write_row(rows, row_at, game, player, slot, not account.has_row)
                        if account.has_row:
                            row.reward = 0.0
                        else:
                            row.reward = pay(account, terms, engine.potential(state, game, player, slot))
                        account.has_row = account.had_row = True
                        row_at += 1

        return row_at, closed_at, finished_at, slots_needed

    return Compiled(step, f"{engine.__name__} with {view.__name__}", f"{engine.__name__}.{view.__name__}")
