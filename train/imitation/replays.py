"""A player's decisions in official replays, as rows of the network's view.

A game's package of agents may hold a table `LABELS`. Under a scenario's name it has the "module:attribute" of
a function that takes a recorded `Turn` and its rows, and returns each row's action or `NO_ORDER`.
"""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
from rich.progress import track

from agents import loading
from agents.networks import masked
from agents.networks.pose import Posed
from envs.core.errors import InputError, naming
from envs.core.kernel import Array
from envs.core.observer import Observer
from envs.core.recording import NO_ORDER, Recording
from envs.core.scenario import Scenario
from eval.cli.console import plain_console
from train.config import ImitateConfig
from train.imitation.recordings import followed_players, is_held_out
from train.learners.learner import Learner

HELD_OUT_SHARE = 1 / 16
"""The share of the memory that holds the held-out decisions."""


class Reservoir:
    """Keeps a uniform sample of the rows that it is offered, in a fixed amount of memory."""

    def __init__(self, scenario: Scenario, size_bytes: float, rng: np.random.Generator) -> None:
        layout, actions = scenario.layout, len(scenario.game.actions)
        row = np.dtype(
            [("observation", layout.dtype, (layout.size,)), ("mask", bool, (actions,)), ("label", int)]
        )
        self._rows, self._rng = np.zeros(max(1, int(size_bytes // row.itemsize)), row), rng
        self.games = self.offered = 0

    def __len__(self) -> int:
        return min(self.offered, len(self._rows))

    def offer(self, observations: Array, masks: Array, labels: Array) -> None:
        serials = self.offered + np.arange(len(labels))
        indices = np.where(serials < len(self._rows), serials, self._rng.integers(serials + 1))
        kept = indices < len(self._rows)
        for name, column in ("observation", observations), ("mask", masks), ("label", labels):
            self._rows[name][indices[kept]] = column[kept]
        self.offered += len(serials)

    def take(self, indices: Array) -> tuple[Array, Array, Array]:
        return self._rows["observation"][indices], self._rows["mask"][indices], self._rows["label"][indices]


class ReplayDataset:
    """Reads all the replays of `config.replays`, and splits them into `training` and `held_out` games."""

    def __init__(self, config: ImitateConfig, learner: Learner) -> None:
        self._learner, scenario = learner, learner.scenario
        replays, labels = scenario.game.replays, loading.scenario_entry("LABELS", scenario)
        if replays is None or labels is None:
            raise InputError(f"the scenario {scenario.name!r} learns from no replays: see --env")
        if config.hold_out == 1:
            raise InputError("--hold-out 1 would leave no game to learn from")
        self._labels_of, digest = resolve_name(labels), hashlib.sha256()
        size, rng = config.megabytes * 2**20, np.random.default_rng(config.seed)
        self.training = Reservoir(scenario, size * (1 - HELD_OUT_SHARE), rng)
        self.held_out = Reservoir(scenario, size * HELD_OUT_SHARE, rng)

        files = replays.files(Path(config.replays or "").expanduser())
        console = plain_console(config.quiet)
        shown = track(files, "Reading", console=console, transient=True, disable=not console.is_terminal)
        for game, (recording, player) in enumerate(followed_players(replays.read, shown, config.player)):
            reservoir = self.held_out if is_held_out(game, config.hold_out) else self.training
            digest.update(recording.digest)
            reservoir.games += 1
            for columns in self._decisions(recording, player, only_allowed=reservoir is self.training):
                reservoir.offer(*columns)
        if not len(self.training):
            raise InputError(f"{config.replays} shows no choice to learn from")
        for title, part in (("Learning from", self.training), ("Holding out", self.held_out)):
            console.print(f"{title} {part.games:,} games: {len(part):,} of their {part.offered:,} decisions")
        self.digest = np.frombuffer(digest.digest(), np.uint8)
        """The SHA-256 of the games, by which a resumed run knows that they are still the same."""

    def held_out_metrics(self) -> dict[str, float]:
        """Return the network's accuracy on the held-out games, and that of always playing one action."""
        learner, count, size = self._learner, len(self.held_out), self._learner.config.batch_size
        if not count:
            return {}
        right, tally = 0, np.zeros(len(learner.scenario.game.actions))
        for first in range(0, count, size):
            observations, masks, labels = self.held_out.take(np.arange(first, min(first + size, count)))
            with learner.no_grad():
                logits = masked(learner.network(learner.tensor(observations))[0], learner.tensor(masks))
            right += int((logits.argmax(1).cpu().numpy() == labels).sum())
            tally += np.bincount(labels, minlength=len(tally))
        return {"held_out/accuracy": right / count, "held_out/commonest_action": tally.max() / count}

    def _decisions(
        self, recording: Recording, player: int, only_allowed: bool
    ) -> Iterator[tuple[Array, Array, Array]]:
        """For each turn, yield the rows in which the player took one of several legal actions.

        With `only_allowed`, leave out the actions that the network's advice rules out.
        """
        learner, layout = self._learner, self._learner.scenario.layout
        with naming(recording.path):
            observer = Observer(learner.scenario, config=recording.config)
        if (shape := observer.scenario.layout.shape) != layout.shape:
            raise InputError(f"{recording.path}: its game has a view of shape {shape}, not {layout.shape}")
        for turn in recording.turns():
            rows = observer.rows(turn.sight, [player], follows=True)
            labels = self._labels_of(turn, rows)
            is_choice = (
                (labels != NO_ORDER) & rows.mask[np.arange(len(rows)), labels] & (rows.mask.sum(1) > 1)
            )
            posed = Posed(layout, rows[is_choice], learner.standard_pose)
            labels = posed.posed_actions(labels[is_choice])
            kept = learner.network.allows(posed.observations, labels) if only_allowed else slice(None)
            yield posed.observations[kept], posed.masks[kept], labels[kept]
