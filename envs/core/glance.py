"""What units see while they wait for their turn, in a game where each player has one."""

from functools import cache
from typing import Any

from envs.core.game import Canvas, Sight, State
from envs.core.kernel import Compiled
from envs.core.ledger import Ledger, name_row
from envs.core.memory import copy_items
from envs.core.tables import RowBuffers


@cache
def glancer(engine: Any, view: Any) -> Compiled:
    def glance(
        state: State,
        sight: Sight,
        canvas: Canvas,
        ledger: Ledger,
        rows: RowBuffers,
        frame_size: int,
        game: int,
    ) -> None:
        """Write the row that each player would get now. It pays nothing, and joins no stack of frames."""
        episode, older = ledger.episodes[game], rows.observation.shape[1] - frame_size
        for player in range(len(rows.info)):
            row, observation = rows.info[player], rows.observation[player]
            view.observe(sight, canvas, game, player, 0, observation[older:])
            if ledger.accounts[game, player, 0].had_row:
                copy_items(observation, 0, ledger.frames[game, player, 0], frame_size, older)
            else:
                for at in range(0, older, frame_size):
                    copy_items(observation, at, observation, older, frame_size)
            engine.mask(sight, game, player, 0, rows.mask[player])
            name_row(row, episode, game, player, 0, player)
            row.terminated = engine.is_over(state, game)
            row.truncated = not (episode.live or row.terminated)

    name = f"{engine.__name__}.{view.__name__}"
    return Compiled(glance, f"waiting units of {engine.__name__} with {view.__name__}", name)
