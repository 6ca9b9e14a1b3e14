"""The compiled loop that steps a batch. It is written once, and compiled for each game and view."""

from functools import cache
from typing import Any

from envs.core.batch.engine_kernels import cutoff_test, order_giver, result_writer, row_writer, team_payer
from envs.core.batch.episodes import (
    EVERY_SEAT,
    HOLD,
    PLAY,
    START,
    add_gain,
    advance_seed,
    begin_episode,
    begin_unit,
    outcome,
    take_reward,
)
from envs.core.game import NO_UNIT
from envs.core.kernel import Array, Compiled, Record
from envs.core.kernel.indices import as_index
from envs.core.kernel.packed import PackedArguments
from envs.core.rows import RowBuffers


@cache
def driver(engine: Any, view: Any, bonuses: Any, pays_teams: bool = False) -> Compiled:
    """Return the step function for an `Engine`, a `View` and the module that may have a `bonus` kernel."""
    # Numba sees these as constants, and drops the branches that they rule out.
    fixed_seats = getattr(engine, "SEATS", 0)
    has_bonuses, skips_slots = hasattr(bonuses, "bonus"), hasattr(engine, "first_slot")
    has_own_gains, refreshes_by_player = hasattr(bonuses, "own_gain"), hasattr(view, "refresh_for")
    write_row, write_result = row_writer(engine, view.observe), result_writer(engine)
    give_order, is_cut_off = order_giver(engine), cutoff_test(engine)
    prepare_teams, pay_teams = team_payer(engine)

    def step(
        packed: PackedArguments,
        commands: Array,
        actions: Array,
        first_game: int,
        end_game: int,
        action_at: int,
    ) -> tuple[int, int, int, int]:
        """Step a range of games, and write their rows into that range's part of the tables.

        The range's actions begin at `action_at`. Returns where its rows, closed rows and results end,
        and how many slots the next step needs.
        """
        state, source, tracked = packed.state, packed.source, packed.tracked
        rows, closed, finished = packed.rows, packed.closed, packed.finished
        options = packed.options[0]
        seats, slots = fixed_seats or tracked.units.shape[1], tracked.units.shape[2]
        row_at = closed_at = first_game * seats * slots
        finished_at = first_game
        slots_needed = 0

        # Numba inlines these inner functions.
        def gets_rows(episode: Record, player: int) -> bool:
            return options.writes_rows and (episode.seat == EVERY_SEAT or episode.seat == player)

        def unit_row(table: RowBuffers, at: int, game: int, player: int, slot: int) -> Record:
            unit, episode = tracked.units[game, player, slot], tracked.episodes[game]
            row = write_row(
                source, table, at, episode, game, player, slot, unit.id, unit.had_row, unit.has_row
            )
            row.first = row.new_game = False
            if not unit.has_acted:
                row.first, row.new_game = True, not tracked.teams[game, player].has_acted
            return row

        def gain_of(game: int, player: int, slot: int) -> float:
            if has_own_gains and options.bonuses:
                return bonuses.own_gain(state, game, player, slot)
            return engine.gain(state, game, player, slot)

        def potential_of(game: int, player: int, slot: int) -> float:
            if not options.shaping:
                return 0.0
            if has_own_gains and options.bonuses:
                return bonuses.own_potential(state, game, player, slot)
            return engine.potential(state, game, player, slot)

        def used_slots(game: int, player: int) -> range:
            first = engine.first_slot(state, game, player) if skips_slots else 0
            return range(as_index(first), as_index(engine.slots_used(state, game, player)))

        # A game that ends and restarts goes through this loop twice. An inner loop would slow small games.
        next_game, restarts = first_game, False
        while next_game < end_game:
            game = as_index(next_game)
            episode, command = tracked.episodes[game], START if restarts else commands[game]
            if pays_teams and not restarts:
                prepare_teams(state, tracked, options, packed.teams, game)
            next_game, restarts = next_game + 1, False
            if command == HOLD and not options.writes_rows:
                continue

            # 1. Give each waiting unit its order: the caller's action, or the one that an opponent chose.
            for player in range(seats):
                shown = gets_rows(episode, player)
                for index in used_slots(game, player):
                    slot = as_index(index)
                    unit = tracked.units[game, player, slot]
                    if unit.has_row:
                        if command == PLAY:
                            action = actions[as_index(action_at)] if shown else unit.action
                            give_order(state, tracked.controls, game, player, slot, action)
                            unit.has_row = False
                            if not unit.has_acted:
                                unit.has_acted = tracked.teams[game, player].has_acted = True
                        action_at += shown

            if command != START and not episode.live:
                continue

            # 2. Play the turn, or start a new game.
            plays = command == PLAY
            flush = over = False
            if plays:
                engine.play(state, game)
                episode.steps += 1
                flush = episode.steps == episode.next_flush
                if flush:
                    episode.next_flush += options.flush_every
                over = engine.is_over(state, game)
                episode.live = not over and episode.steps < options.step_limit
            elif command == START:
                begin_episode(tracked, options, game)
                engine.reset(state, game, episode.seed)
            if source.frame_size and command != HOLD:
                if refreshes_by_player:
                    end = seats if episode.seat == EVERY_SEAT else episode.seat + 1
                    view.refresh_for(
                        source.sight, source.canvas, game, not plays, range(max(episode.seat, 0), end)
                    )
                else:
                    view.refresh(source.sight, source.canvas, game, not plays)

            live = episode.live
            if live:
                slots_needed = max(slots_needed, engine.slots_needed(state, game))
            else:
                write_result(state, finished, finished_at, episode, game)
                finished_at += 1

            for player in range(seats):
                shown = gets_rows(episode, player)
                team, score = tracked.teams[game, player], engine.score(state, game, player)
                team_gain, team.score = float(score - team.score), score
                prize = options.win_reward * outcome(finished.ranks[finished_at - 1], player) if over else 0
                if plays:
                    add_gain(team, team_gain + prize, flush)

                for index in used_slots(game, player):
                    slot = as_index(index)
                    unit = tracked.units[game, player, slot]
                    unit_id = engine.unit_id(state, game, player, slot)

                    # 3. Reward the unit that was in this slot, and give it a closed row if it has ended.
                    if plays and unit.id != NO_UNIT:
                        is_gone = unit_id != unit.id
                        ends = is_gone or not live
                        bonus = 0.0
                        if has_bonuses and options.bonuses:
                            bonus = options.bonuses * bonuses.bonus(state, game, player, slot)
                            add_gain(team, bonus, flush)
                        if shown:
                            gain = gain_of(game, player, slot)
                            gain += options.team_share * (team_gain - gain)
                            add_gain(unit, gain + bonus + prize, flush or ends)
                        if ends:
                            if unit.had_row:
                                row = unit_row(closed, closed_at, game, player, slot)
                                potential = 0.0 if over or is_gone else potential_of(game, player, slot)
                                row.reward = take_reward(unit, options, potential)
                                terminated = is_gone or (over and not is_cut_off(state, options, game))
                                row.terminated, row.truncated = terminated, not terminated
                                closed_at += 1
                            unit.id, unit.has_acted = NO_UNIT, not is_gone and unit.has_acted

                    # 4. Give the unit that is in this slot now a row, if it must act.
                    if unit_id == NO_UNIT or not live:
                        continue
                    if unit.id == NO_UNIT:
                        begin_unit(unit, unit_id)
                    if not engine.must_act(state, game, player, slot):
                        continue
                    if shown:
                        row = unit_row(rows, as_index(row_at), game, player, slot)
                        if unit.has_row:  # its game was held
                            row.reward = 0.0
                        else:
                            row.reward = take_reward(unit, options, potential_of(game, player, slot))
                        unit.had_row = True
                        row_at += 1
                    unit.has_row = True

            if pays_teams and plays:
                pay_teams(state, tracked, options, packed.teams, game, over)
            if options.autoreset and not live:
                advance_seed(episode)
                next_game, restarts = next_game - 1, True

        return row_at, closed_at, finished_at, slots_needed

    names = [engine.__name__, view.__name__] + ([] if bonuses is engine else [bonuses.__name__])
    names += ["teams"] if pays_teams else []
    return Compiled(step, " with ".join(names), ".".join(names))
