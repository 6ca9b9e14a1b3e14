"""The flags that every trainer has."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

from envs.core.settings import Fraction, Widths, between
from envs.core.settings.options import Schedule
from eval.cli.resuming import Resumable


@dataclass(frozen=True)
class RunConfig(Resumable):
    ADJUSTABLE: ClassVar[tuple[str, ...]] = ()
    """Settings that a resumed run keeps, unless they are given anew."""
    LENGTH: ClassVar[str | None] = None
    """The one of them that extends a run. It may only grow."""

    env: str = "halite-solo"
    """The scenario, with any settings: halite-solo:turns=200."""
    seed: Annotated[int, between(0, 2**32 - 1)] = 0
    """Picks the training games and all other chance. It never picks an evaluation or validation game."""
    out: Path | None = None
    """A new or empty folder for the run; by default a new one under runs/."""
    final_games: Annotated[int, between(0, 100_000)] = 500
    """The closing table plays evaluation seeds 1 to this; 0 skips it."""
    quiet: bool = False
    """Print nothing but errors."""

    def check_used(self, named: Collection[str] = ()) -> None:
        """Refuse a setting that the run would ignore, if it is `named` or is no default."""


Count = Annotated[int, between(1, 10**12)]
Weight = Annotated[float, between(0, 1000)]


@dataclass(frozen=True)
class NetworkConfig(RunConfig):
    """The flags of the trainers that fit a network. A scenario or a preset may change their defaults."""

    AGENTS = ("opponents", "init", "teacher")
    ADJUSTABLE = ("steps", "final_games", "checkpoint_seconds", "device", "threads")
    LENGTH = "steps"

    resume: Path | None = None
    """Go on with this run, with its own settings. More --steps extend it, even if it has ended."""
    init: str | None = None
    """Start from the network of this agent, with its view and shape. Another run also passes on its task:
    the scenario, the reward and the opponents."""
    preset: str | None = None
    """A named set of defaults. `paper` is the paper's view, network and unshaped reward."""
    opponents: tuple[str, ...] = ()
    """In a game of several players: one agent for all other seats, or one for each; by default rule.
    `self` is a pool of the network's own past versions."""
    steps: Count = 1_000_000
    """How many decisions of the learner's units to play."""
    games: Annotated[int, between(1, 100_000)] = 256
    """How many games are played at once."""
    view: str | None = None
    """The view to learn from; by default the scenario's."""
    frames: Annotated[int, between(1, 16)] | None = None
    """How many of a unit's latest observations are stacked; by default as the scenario says, which is 1."""
    reward: Schedule | None = None
    """When the score is paid; by default immediately. `interval` and `delayed` bring the preset of their
    name: no shaping, and a discount and returns that reach the pay."""
    shaping: Annotated[float, between(0, 100)] = 0.9
    """The weight of the game's potential (in Halite, the cargo); 0 is the unshaped reward."""
    bonuses: Annotated[float, between(0, 1000)] = 0.0
    """The weight of the game's training bonuses, if it has any (in Ants: food, kills and losses)."""
    gamma: Fraction = 0.99
    """The discount."""
    network: str = "auto"
    """mlp, cnn, paper or a plugin's; by default mlp for a flat view and cnn for planes."""
    hidden: Widths = (128, 128)
    """The widths of the dense layers."""
    symmetry: Literal["standard", "augment", "none"] = "standard"
    """Turn each observation to a standard pose, or learn from randomly turned copies, or neither."""
    follow_advice: bool = True
    """Rule out actions that the view advises against, such as moves of a Halite ship without right of way."""
    learning_rate: Annotated[float, between(1e-9, 1)] = 1.5e-3
    """At the start. It falls linearly to 0."""
    batch_size: Annotated[int, between(2, 1_000_000)] = 512
    """Rows in each gradient step."""
    max_gradient_norm: Annotated[float, between(1e-6, 1e6)] = 10.0
    pool_size: Annotated[int, between(1, 64)] = 4
    """For self-play: how many past versions are kept. Each validation replaces the oldest."""
    validations: Annotated[int, between(1, 10_000)] = 10
    """How often the network plays the validation games. The run keeps the version that did best."""
    validation_games: Annotated[int, between(1, 100_000)] = 256
    checkpoint_seconds: Annotated[float, between(0, 1e6)] = 15.0
    """The time between checkpoints."""
    device: Literal["auto", "cpu", "cuda"] = "auto"
    """By default a GPU, if there is one, for convolutions, and the CPU for the small MLPs."""
    threads: Annotated[int, between(1, 256)] = 1
    """CPU threads for the games and for torch."""


@dataclass(frozen=True)
class DQNConfig(NetworkConfig):
    steps: Count = 4_000_000
    """How many decisions of the learner's units to play."""
    batch_size: Annotated[int, between(2, 1_000_000)] = 256
    """Rows in each gradient step."""
    buffer_size: Annotated[int, between(1000, 10**9)] = 100_000
    """Rows in the replay buffer."""
    learning_starts: Annotated[int, between(0, 10**9)] = 10_000
    """Rows to play before the first gradient step."""
    replay_ratio: Annotated[float, between(1e-3, 1000)] = 1.0
    """Rows learnt from for each row played."""
    n_steps: Annotated[int, between(1, 10_000)] = 10
    """Rewards to sum before the target network takes over."""
    target_every: Count = 50
    """Gradient steps between copies to the target network."""
    temperature: Annotated[float, between(1e-6, 1000)] = 0.06
    """Actions are drawn by a softmax of their values at this temperature. It falls linearly to a fifth."""
    advantage_weight: Weight = 5.0
    """How much more the advantages learn from an error than the state's value does."""


@dataclass(frozen=True)
class RolloutConfig(NetworkConfig):
    """The flags of the trainers that learn from their latest rows only."""

    rollout: Annotated[int, between(2, 10**8)] = 8192
    """Rows to play between rounds of learning."""
    epochs: Annotated[int, between(1, 1000)] = 1
    """Passes over each rollout."""
    gae_lambda: Fraction = 0.9
    """How far an advantage looks ahead: 0 is one step, 1 the whole rollout."""
    value_weight: Weight = 1.0
    """The weight of the value's error in the loss."""


@dataclass(frozen=True)
class PPOConfig(RolloutConfig):
    steps: Count = 8_000_000
    """How many decisions of the learner's units to play."""
    clip: Annotated[float, between(1e-3, 1)] = 0.2
    """How far one rollout may change an action's chance."""
    entropy_weight: Weight = 0.01
    """At the start. It falls linearly to 0."""
    keep: tuple[str, ...] = ()
    """With --init: actions whose chances stay those of the first network, such as orders that pay too late
    for the discount."""


@dataclass(frozen=True)
class ImitateConfig(RolloutConfig):
    teacher: str = "rule"
    """The agent to clone. It labels every row, also in the games that the clone steers."""
    teacher_fraction: Fraction = 0.1
    """The share of the run over which the steering passes from the teacher to the clone."""
    value_weight: Weight = 0.2
    """The weight of the value's error in the loss. The value is learnt so that --init can use it."""
    replays: Path | None = None
    """A replay of the contest's engine, or a folder of them, to learn from in place of a teacher."""
    player: str | None = None
    """Whom to follow in the replays: a name, with or without its version, or an id; by default winners."""
    hold_out: Annotated[int, between(0, 100_000)] = 5
    """Keep one replay in this many out of training, to measure accuracy; 0 keeps none out."""
    megabytes: Annotated[int, between(1, 2**16)] = 1024
    """The memory for the replays' decisions. Of more than fit, a uniform draw is kept."""


TRAINERS: dict[Any, str] = {DQNConfig: "dqn", PPOConfig: "ppo", ImitateConfig: "imitate"}
OPTIONS = frozenset({"view", "frames", "reward", "shaping", "bonuses", "gamma"})
"""Settings of a scenario that are flags too."""
