"""The compiled loop that steps a batch, written once and specialised for each game and view."""

from functools import cache
from typing import Any

from envs.core.batch.episodes import (
    EVERY_SEAT,
    STEER,
    begin_episode,
    credit,
    name_row,
    next_episode,
    open_account,
    pay,
    verdict,
)
from envs.core.batch.frames import stack_frames
from envs.core.game import NO_UNIT
from envs.core.kernel import Array, Compiled, Record
from envs.core.kernel.arrays import copy_items
from envs.core.kernel.indices import as_index
from envs.core.kernel.packed import PackedArguments
from envs.core.rows import RowBuffers

# What a step does with each game.
PLAY, HOLD, START = range(3)


@cache
def driver(engine: Any, view: Any, bonuses: Any) -> Compiled:
    """Return the step function for an `Engine`, a `View` and the module that may have a `bonus` kernel.

    It closes over the modules: closing over their functions would defeat Numba's disk cache.
    """
    fixed_seats = getattr(engine, "SEATS", 0)
    steers, has_bonuses = hasattr(engine, "steer"), hasattr(bonuses, "bonus")  # Numba drops dead branches
    skips_slots, tells_time = hasattr(engine, "first_slot"), hasattr(engine, "is_time_up")

    def step(
        bundle: PackedArguments,
        commands: Array,
        actions: Array,
        first_game: int,
        end_game: int,
        action_at: int,
    ) -> tuple[int, int, int, int]:
        """Step a range of games, whose actions begin at `action_at`, into that range's part of the tables.

        A `frame_size` of 0 leaves out the observations.
        Returns where its rows, closed rows and results end, and the slots that the next step needs.
        """
        state, sight, canvas = bundle.state, bundle.sight, bundle.canvas
        ledger, terms, frame_size = bundle.ledger, bundle.terms[0], bundle.frame_size
        rows, closed, finished = bundle.rows, bundle.closed, bundle.finished
        seats, slots = fixed_seats or ledger.accounts.shape[1], ledger.accounts.shape[2]
        row_at = closed_at = first_game * seats * slots
        finished_at = first_game
        slots_needed = 0
        older = rows.observation.shape[1] - frame_size

        # Numba inlines these inner functions.
        def is_shown(episode: Record, player: int) -> bool:
            return terms.writes_rows and (episode.seat == EVERY_SEAT or episode.seat == player)

        def write_row(table: RowBuffers, at: int, game: int, player: int, slot: int, is_new: bool) -> Record:
            account, episode = ledger.accounts[game, player, slot], ledger.episodes[game]
            observation = table.observation[at]
            if frame_size:
                view.observe(sight, canvas, game, player, slot, observation[as_index(older) :])
            if older and is_new:
                stack_frames(ledger.frames[game, player, slot], observation, frame_size, account.had_row)
            elif older:
                copy_items(observation, 0, ledger.frames[game, player, slot], 0, older)
            engine.mask(sight, game, player, slot, table.mask[at])
            row = table.info[at]
            name_row(row, episode, game, player, slot, account.id)
            row.first, row.new_game = not account.has_acted, not ledger.players[game, player].has_acted
            return row

        def potential_of(game: int, player: int, slot: int) -> float:
            return engine.potential(state, game, player, slot) if terms.shaping else 0.0

        def is_cut_off(game: int) -> bool:
            return tells_time and terms.hides_time and engine.is_time_up(state, game)

        def busy_slots(game: int, player: int) -> range:
            first = engine.first_slot(state, game, player) if skips_slots else 0
            return range(as_index(first), as_index(engine.slots_used(state, game, player)))

        # A game that ends and starts anew goes round twice. An inner loop for that slows the small games.
        place, restarts = first_game, False
        while place < end_game:
            game = as_index(place)
            episode, command = ledger.episodes[game], START if restarts else commands[game]
            place, restarts = place + 1, False
            if command == HOLD and not terms.writes_rows:
                continue

            for player in range(seats):
                shown = is_shown(episode, player)
                for index in busy_slots(game, player):
                    slot = as_index(index)
                    account = ledger.accounts[game, player, slot]
                    if account.has_row:
                        if command == PLAY:
                            action = actions[as_index(action_at)] if shown else account.action
                            if steers and action == STEER:
                                engine.steer(state, game, player, slot, ledger.controls[game, player, slot])
                            else:
                                engine.order(state, game, player, slot, action)
                            account.has_row = False
                            account.has_acted = ledger.players[game, player].has_acted = True
                        action_at += shown

            if command != START and not episode.live:
                continue

            plays = command == PLAY
            payday = over = False
            if plays:
                engine.play(state, game)
                episode.steps += 1
                payday = episode.steps == episode.next_payday
                if payday:
                    episode.next_payday += terms.payday_every
                over = engine.is_over(state, game)
                episode.live = not over and episode.steps < terms.step_limit
            elif command == START:
                begin_episode(ledger, terms, game)
                engine.reset(state, game, episode.seed)
            if frame_size and command != HOLD:
                view.refresh(sight, canvas, game, not plays)

            live = episode.live
            if live:
                slots_needed = max(slots_needed, engine.slots_needed(state, game))
            else:
                result = finished.info[finished_at]
                result.game, result.seed, result.seat = game, episode.seed, max(episode.seat, 0)
                result.turns = engine.turns(state, game)
                for player in range(seats):
                    finished.scores[finished_at, player] = engine.score(state, game, player)
                    finished.ranks[finished_at, player] = engine.rank(state, game, player)
                finished_at += 1

            for player in range(seats):
                shown = is_shown(episode, player)
                team, score = ledger.players[game, player], engine.score(state, game, player)
                team_gain, team.score = float(score - team.score), score
                prize = terms.win_reward * verdict(finished.ranks[finished_at - 1], player) if over else 0
                if plays:
                    credit(team, team_gain + prize, payday)

                for index in busy_slots(game, player):
                    slot = as_index(index)
                    account = ledger.accounts[game, player, slot]
                    unit = engine.unit_id(state, game, player, slot)

                    if plays and account.id != NO_UNIT:
                        is_gone = unit != account.id
                        ends = is_gone or not live
                        gain = engine.gain(state, game, player, slot)
                        gain += terms.team_share * (team_gain - gain)
                        if has_bonuses and terms.bonuses:
                            bonus = terms.bonuses * bonuses.bonus(state, game, player, slot)
                            credit(team, bonus, payday)
                            gain += bonus
                        credit(account, gain + prize, payday or ends)
                        if ends:
                            if account.had_row:
                                row = write_row(closed, closed_at, game, player, slot, True)
                                potential = 0.0 if over or is_gone else potential_of(game, player, slot)
                                row.reward = pay(account, terms, potential)
                                terminated = is_gone or (over and not is_cut_off(game))
                                row.terminated, row.truncated = terminated, not terminated
                                closed_at += 1
                            account.id, account.has_acted = NO_UNIT, not is_gone and account.has_acted

                    if unit == NO_UNIT or not live:
                        continue
                    if account.id == NO_UNIT:
                        open_account(account, unit)
                    if not engine.must_act(state, game, player, slot):
                        continue
                    if shown:
                        row = write_row(rows, as_index(row_at), game, player, slot, not account.has_row)
                        if account.has_row:
                            row.reward = 0.0
                        else:
                            row.reward = pay(account, terms, potential_of(game, player, slot))
                        account.had_row = True
                        row_at += 1
                    account.has_row = True

            if terms.autoreset and not live:
                next_episode(episode)
                place, restarts = place - 1, True

        return row_at, closed_at, finished_at, slots_needed

    names = [engine.__name__, view.__name__] + ([] if bonuses is engine else [bonuses.__name__])
    return Compiled(step, " with ".join(names), ".".join(names))
