"""Cloning a player of official replays.

A game's package of agents may hold `LABELS`: by scenario, the "module:attribute" of a function that
takes a recorded `Turn` and its rows, and returns each row's action or `NO_ORDER`.
"""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import torch
from rich.progress import track

from agents import loading
from agents.networks import Network, masked, pose
from envs.core.errors import InputError, naming
from envs.core.kernel import Array
from envs.core.observer import Observer
from envs.core.recording import NO_ORDER, Recording
from envs.core.scenario import Scenario
from eval.cli.console import plain_console
from train.config import ImitateConfig
from train.imitation.dagger import cloning_losses, is_playable, label_weights
from train.imitation.demonstrations import followed, is_held_out
from train.learners.base import Learner
from train.runs.checkpoint import State

HELD_OUT_SHARE = 1 / 16
"""Of the memory."""


class Reservoir:
    """A uniform draw of the rows that it is offered, in a fixed amount of memory."""

    def __init__(self, scenario: Scenario, size_bytes: float, rng: np.random.Generator) -> None:
        layout, actions = scenario.layout, len(scenario.game.actions)
        row = np.dtype(
            [("codes", layout.dtype, (layout.size,)), ("masks", bool, (actions,)), ("labels", int)]
        )
        self._rows, self._rng = np.zeros(max(1, int(size_bytes // row.itemsize)), row), rng
        self.games = self.offered = 0

    def __len__(self) -> int:
        return min(self.offered, len(self._rows))

    def offer(self, *columns: Array) -> None:
        """Take codes, masks and labels."""
        serials = self.offered + np.arange(len(columns[0]))
        places = np.where(serials < len(self._rows), serials, self._rng.integers(serials + 1))
        kept = places < len(self._rows)
        for name, column in zip(("codes", "masks", "labels"), columns, strict=True):
            self._rows[name][places[kept]] = column[kept]
        self.offered += len(serials)

    def take(self, places: Array) -> tuple[Array, Array, Array]:
        return self._rows["codes"][places], self._rows["masks"][places], self._rows["labels"][places]


class ReplayImitation(Learner[ImitateConfig]):
    """Reads all replays before anything is written, and again when it is resumed. It learns no value."""

    def __init__(self, config: ImitateConfig) -> None:
        super().__init__(config)
        replays, labels = self.scenario.game.replays, loading.scenario_entry("LABELS", self.scenario)
        if replays is None or labels is None:
            raise InputError(f"the scenario {self.scenario.name!r} learns from no replays: see --env")
        if config.hold_out == 1:
            raise InputError("--hold-out 1 would leave no game to learn from")
        self._labels, self._digest = resolve_name(labels), hashlib.sha256()
        size, rng = config.megabytes * 2**20, np.random.default_rng(config.seed)
        self.training = Reservoir(self.scenario, size * (1 - HELD_OUT_SHARE), rng)
        self.held_out = Reservoir(self.scenario, size * HELD_OUT_SHARE, rng)

        files = replays.files(Path(config.replays or "").expanduser())
        console = plain_console(config.quiet)
        shown = track(files, "Reading", console=console, transient=True, disable=not console.is_terminal)
        for game, (recording, player) in enumerate(followed(replays.read, shown, config.player)):
            held_out = is_held_out(game, config.hold_out)
            reservoir = self.held_out if held_out else self.training
            self._digest.update(recording.digest)
            reservoir.games += 1
            for columns in self._decisions(recording, player):
                reservoir.offer(*(columns if held_out else self._playable(*columns)))
        if not len(self.training):
            raise InputError(f"{config.replays} shows no choice to learn from")
        for title, part in (("Learning from", self.training), ("Holding out", self.held_out)):
            console.print(f"{title} {part.games:,} games: {len(part):,} of their {part.offered:,} decisions")

    def _decisions(self, recording: Recording, player: int) -> Iterator[tuple[Array, Array, Array]]:
        """Turn by turn, the rows in which the player took one of several legal actions."""
        with naming(recording.path):
            observer, layout = Observer(self.scenario, config=recording.config), self.scenario.layout
        if (shape := observer.scenario.layout.shape) != layout.shape:
            raise InputError(f"{recording.path}: its game has a view of shape {shape}, not {layout.shape}")
        for turn in recording.turns():
            rows = observer.rows(turn.sight, [player], follows=True)
            labels = self._labels(turn, rows)
            kept = (labels != NO_ORDER) & rows.mask[np.arange(len(rows)), labels] & (rows.mask.sum(1) > 1)
            codes, masks = rows.observation.reshape(len(rows), layout.size)[kept], rows.mask[kept]
            labels = labels[kept]
            if self.standard_pose:
                symmetries = pose.symmetries_of(layout)
                turns, codes, masks = pose.standard(symmetries, codes, masks)
                labels = pose.turned_actions(symmetries, turns, labels)
            yield codes, masks, labels

    def _playable(self, codes: Array, masks: Array, labels: Array) -> tuple[Array, Array, Array]:
        """Leave out what a network that follows the view's advice cannot do."""
        kept = is_playable(self.network, self.scenario.layout, codes, labels)
        return codes[kept], masks[kept], labels[kept]

    @property
    def steps(self) -> int:
        return self.iterations * self.config.batch_size

    def start(self) -> None:
        pass

    def start_from(self, network: Network, steps: int) -> None:
        super().start_from(network, steps)
        self.iterations = steps // self.config.batch_size

    def signal(self) -> str:
        return f"orders in {self.config.replays}, reward none, shaping 0"

    def learn(self, rng: np.random.Generator) -> dict[str, float]:
        places = rng.integers(len(self.training), size=self.config.batch_size)
        codes, masks, labels = self.examples(*self.training.take(places), rng)
        weights = self.tensor(label_weights(labels.cpu().numpy()))
        loss, figures = cloning_losses(self.network(codes)[0], masks, labels, weights)
        self.optimiser.descend(loss)
        return {f"train/{name}": value.item() for name, value in (figures | {"loss": loss}).items()}

    @torch.no_grad()
    def rates(self) -> dict[str, float]:
        count, size = len(self.held_out), self.config.batch_size
        if not count:
            return {}
        right, tally = 0, np.zeros(len(self.scenario.game.actions))
        for first in range(0, count, size):
            codes, masks, labels = self.held_out.take(np.arange(first, min(first + size, count)))
            choices = masked(self.network(self.tensor(codes))[0], self.tensor(masks)).argmax(1).cpu().numpy()
            right += int((choices == labels).sum())
            tally += np.bincount(labels, minlength=len(tally))
        return {"held_out/accuracy": right / count, "held_out/commonest_action": tally.max() / count}

    def state(self) -> State:
        return super().state() | {"replays": np.frombuffer(self._digest.digest(), np.uint8)}

    def restore(self, state: State) -> None:
        if state["replays"].tobytes() != self._digest.digest():
            raise InputError(f"the replays in {self.config.replays} have changed")
        super().restore(state)
