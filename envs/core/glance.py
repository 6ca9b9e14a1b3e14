"""What units see while they wait for their turn, in a game where each player has one."""

from functools import cache
from typing import Any

from envs.core.batch import Batch
from envs.core.batch.episodes import name_row, new_terms
from envs.core.kernel import Compiled
from envs.core.kernel.arrays import copy_items
from envs.core.kernel.packed import PackedArguments
from envs.core.rows import Rows, new_row_buffers


@cache
def _glancer(engine: Any, view: Any) -> Compiled:
    tells_time = hasattr(engine, "is_time_up")

    def glance(bundle: PackedArguments, game: int) -> None:
        """Write the row that each player would get now. It pays nothing, and joins no stack of frames."""
        state, sight, canvas = bundle.state, bundle.sight, bundle.canvas
        ledger, rows, frame_size = bundle.ledger, bundle.rows, bundle.frame_size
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
            if tells_time and bundle.terms[0].hides_time and engine.is_time_up(state, game):
                row.terminated = False
            row.truncated = not (episode.live or row.terminated)

    name = f"{engine.__name__}.{view.__name__}"
    return Compiled(glance, f"waiting units of {engine.__name__} with {view.__name__}", name)


class Glance:
    """A row for every player of a batch's first game, waiting or not. The next call overwrites them."""

    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        self._world: Any = None

    def __call__(self) -> Rows:
        if self._world is not self._batch.world:
            scenario, self._world = self._batch.scenario, self._batch.world
            buffers = new_row_buffers(scenario, scenario.seats, self._world["frame_size"])
            self._rows = Rows.filled(buffers, scenario.seats, scenario.layout.shape)
            self._bundle = PackedArguments(
                **self._world, rows=buffers, terms=new_terms(scenario, autoreset=False)
            )
            self._write = _glancer(scenario.engine, scenario.view).bind(self._bundle, 0)
        self._write(self._bundle, 0)
        return self._rows

    def __reduce__(self) -> tuple[Any, ...]:
        return Glance, (self._batch,)
