"""The settings of the training commands, as dataclasses whose fields are the commands' flags.

This module has those that all commands share, and those of DQN, PPO and imitation. The others are in `ga`,
`svm` and `studies`, and `stored` reads and writes a run's config.json.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, TypeAlias

from envs.core.errors import InputError
from envs.core.settings import Fraction, Widths, between, parse_spec
from envs.core.settings.options import Frames, Schedule
from eval.cli.resuming import Resumable

Count = Annotated[int, between(1, 10**12)]
Weight = Annotated[float, between(0, 1000)]
OnLog: TypeAlias = Callable[[dict[str, float], int], object]
"""A function that takes metrics by their tags, and the step, as `wandb.log` does."""

SELF = "self"
"""The opponent that stands for self-play."""
GAMES_BONUS = "game"
"""The value of `--bonus` that stands for the game's own bonuses."""
BASELINE = "rule"
"""The agent that a run is compared with at its end."""
OPTIONS = frozenset({"view", "frames", "reward", "shaping", "bonuses", "gamma"})
"""The settings of a scenario that are flags too."""
SCHEDULES: dict[str, dict[str, Any]] = {
    "immediate": {"reward": "immediate", "shaping": 0.0},
    "interval": {"reward": "interval", "shaping": 0.0, "gamma": 0.99},
    "interval/dqn": {"n_steps": 25},
    "interval/ppo": {"gae_lambda": 0.98},
    "delayed": {"reward": "delayed", "shaping": 0.0, "gamma": 1.0},
    "delayed/dqn": {"n_steps": 15},
    "delayed/ppo": {"gae_lambda": 0.98},
}
"""The presets that every scenario has, one for each reward schedule. Shaping is off, because it would pay at
every step whatever the schedule. The later a reward comes, the further a return has to look ahead."""


_REWARD_SETTINGS = [
    "reward",
    "interval",
    "team_share",
    "win_reward",
    "bonuses",
    "bonus",
    "shaping",
    "gamma",
    "reward_scale",
]


@dataclass(frozen=True)
class RunConfig(Resumable):
    """The settings of every command that writes a run folder."""

    TRAINER: ClassVar[str]
    """The command's name in the package `train`."""
    ADJUSTABLE: ClassVar[tuple[str, ...]] = ()
    """Settings that a resumed run keeps, unless they are given anew."""
    LENGTH: ClassVar[str | None] = None
    """The adjustable setting that extends a run. It may only grow."""

    env: str = "halite-solo"
    """The scenario, with any settings: halite-solo:turns=200."""
    seed: Annotated[int, between(0, 2**32 - 1)] = 0
    """Seeds the training games and all other random draws. Evaluation and validation games never change."""
    out: Path | None = None
    """A new or empty folder for the run; by default a new one under runs/."""
    final_games: Annotated[int, between(0, 100_000)] = 500
    """At the end, the run plays the evaluation seeds from 1 to this number; 0 skips that."""
    quiet: bool = False
    """Print nothing but errors."""
    resume: Path | None = None
    """Go on with the interrupted run in this folder, with its own settings."""

    def check_used(self, named: Collection[str] = ()) -> None:
        """Refuse a setting that the run would ignore, if it is among `named` or differs from its default."""

    def check_no_reward(self) -> None:
        """Refuse the settings of rewards in `env`, for a trainer that goes by the game's score alone."""
        for name in parse_spec(self.env)[1]:
            if name in _REWARD_SETTINGS:
                raise InputError(f"{name}= in --env has no effect: train.{self.TRAINER} uses no rewards")


@dataclass(frozen=True)
class NetworkConfig(RunConfig):
    """The settings of the trainers that fit a network.

    Make one with `train.recipes.configure`, which applies the defaults of the scenario, preset and `init`.
    The plain constructor gives the defaults below, so the trainers refuse such a config if it names a
    preset, an `init` or a late reward.
    """

    AGENTS = ("opponents", "init", "teacher")
    ADJUSTABLE = ("steps", "final_games", "checkpoint_seconds", "device", "threads")
    LENGTH = "steps"

    resume: Path | None = None
    """Go on with this run, with its own settings. More --steps extend it, even if it has ended."""
    mix: tuple[str, ...] = ()
    """More settings of the scenario, which share the games evenly with --env's. `--env A B` is short for
    `--env A --mix B`."""
    init: str | None = None
    """Start from this agent's network, with its view and architecture. If the agent is a run, its scenario,
    reward and opponents become the defaults."""
    preset: str | None = None
    """A named set of defaults. `paper` is the paper's view, network and unshaped reward."""
    opponents: tuple[str, ...] = ()
    """In a game of several players: one agent for all other seats, or one for each; by default rule.
    `self` is a pool of the network's own past versions."""
    steps: Count = 1_000_000
    """The length of the run. A step is one decision of one of the learner's units, which is one row."""
    games: Annotated[int, between(1, 100_000)] = 256
    """How many games are played at once."""
    view: str | None = None
    """The view to learn from; by default the scenario's."""
    frames: Frames | None = None
    """How many of a unit's latest observations are stacked; by default as the scenario says, which is 1."""
    reward: Schedule | None = None
    """When the score is paid; by default immediately. `interval` and `delayed` also apply the preset of
    their name, which turns shaping off and makes returns look far enough ahead to see the reward."""
    shaping: Annotated[float, between(0, 100)] = 0.9
    """The weight of the game's potential (in Halite, the cargo); 0 is the unshaped reward."""
    bonuses: Annotated[float, between(0, 1000)] = 0.0
    """The weight of the game's training bonuses, if it has any (in Ants: food, kills and losses)."""
    bonus: str | None = None
    """The name of a rule for those bonuses, or `game` for the game's own. One in --env comes first."""
    gamma: Fraction = 0.99
    """The discount factor."""
    network: str = "auto"
    """mlp, gru, centred, cnn, paper or a plugin's; by default one that suits the view."""
    scale_planes: bool = False
    """Scale each plane of the view by its own range."""
    hidden: Widths = (128, 128)
    """The widths of the dense layers."""
    sequence_length: Annotated[int, between(1, 10_000)] = 16
    """For the network gru: the number of a unit's consecutive rows through which gradients flow."""
    symmetry: Literal["standard", "augment", "none"] = "standard"
    """Rotate and mirror each observation into a standard pose, or at random in training, or not at all."""
    follow_advice: bool = True
    """Rule out actions that the view advises against, such as moves of a Halite ship without right of way."""
    optimiser: Literal["adam", "muon"] = "adam"
    """Muon orthogonalises the steps of the hidden layers' weights, and leaves the rest to Adam."""
    learning_rate: Annotated[float, between(1e-9, 1)] = 1.5e-3
    """The learning rate at the start. It falls linearly to 0."""
    batch_size: Annotated[int, between(2, 1_000_000)] = 512
    """Rows in each gradient step."""
    max_gradient_norm: Annotated[float, between(1e-6, 1e6)] = 10.0
    """Gradients are clipped to this norm."""
    pool_size: Annotated[int, between(0, 64)] = 4
    """For self-play: how many past versions are opponents. Each validation replaces the oldest. With 0, the
    network itself plays every seat, and learns from all of them."""
    validations: Annotated[int, between(1, 10_000)] = 10
    """How many times the network plays the validation games. The run keeps the version that did best."""
    validation_games: Annotated[int, between(1, 100_000)] = 256
    """The number of games in each validation."""
    checkpoint_seconds: Annotated[float, between(0, 1e6)] = 15.0
    """The time between checkpoints."""
    device: Literal["auto", "cpu", "cuda"] = "auto"
    """By default a GPU, if there is one, for convolutions, and the CPU for the small MLPs."""
    threads: Annotated[int, between(1, 256)] = 1
    """CPU threads for the games and for torch."""

    @property
    def processes(self) -> int:
        """The number of processes that train together."""
        return 1

    @property
    def matches(self) -> int:
        """The number of parts in which a process steps the games of each scenario."""
        return 1

    @property
    def validation_opponents(self) -> tuple[str, ...]:
        """The opponents of validation and of the final evaluation, where `rule` replaces `self`."""
        return tuple(BASELINE if name == SELF else name for name in self.opponents)


@dataclass(frozen=True)
class DQNConfig(NetworkConfig):
    """The settings of `train.dqn`."""

    TRAINER = "dqn"

    steps: Count = 4_000_000
    """The length of the run. A step is one decision of one of the learner's units, which is one row."""
    batch_size: Annotated[int, between(2, 1_000_000)] = 256
    """Rows in each gradient step."""
    buffer_size: Annotated[int, between(1000, 10**9)] = 100_000
    """Rows in the replay buffer."""
    learning_starts: Annotated[int, between(0, 10**9)] = 10_000
    """Rows to play before the first gradient step."""
    replay_ratio: Annotated[float, between(1e-3, 1000)] = 1.0
    """How many rows are sampled for learning for each row that is played."""
    n_steps: Annotated[int, between(1, 10_000)] = 10
    """The n of the n-step returns: how many rewards are summed before the target network's value."""
    target_every: Count = 50
    """Gradient steps between copies to the target network."""
    temperature: Annotated[float, between(1e-6, 1000)] = 0.06
    """Actions are sampled from a softmax of the Q-values at this temperature, which falls to a fifth."""
    epsilon: Fraction = 0.0
    """The probability of a uniformly random action. It is higher where an action that is seldom legal can be
    played, such as buying a ship, and falls linearly to 0."""
    advantage_weight: Weight = 5.0
    """The gradient of the dueling advantages is multiplied by this, and that of the value is not."""


@dataclass(frozen=True)
class RolloutConfig(NetworkConfig):
    """The settings of the on-policy trainers, which learn only from their latest rollout."""

    rollout: Annotated[int, between(2, 10**8)] = 8192
    """Rows to play between rounds of learning."""
    epochs: Annotated[int, between(1, 1000)] = 1
    """Passes over each rollout."""
    gae_lambda: Fraction = 0.9
    """The lambda of generalised advantage estimation: 0 looks one step ahead, and 1 to the rollout's end."""
    value_weight: Weight = 1.0
    """The weight of the value's error in the loss."""


@dataclass(frozen=True)
class PPOConfig(RolloutConfig):
    """The settings of `train.ppo`."""

    TRAINER = "ppo"
    FREE = ("resume", "quiet")

    steps: Count = 8_000_000
    """The length of the run. A step is one decision of one of the learner's units, which is one row."""
    clip: Annotated[float, between(1e-3, 1)] = 0.2
    """The ratio of an action's new probability to its old one is clipped to 1 plus or minus this."""
    critic: Literal["local", "central"] = "local"
    """`central` adds MAPPO's critic, which values the whole team from the state with nothing hidden."""
    team_weight: Fraction = 0.25
    """With a central critic: the weight of the team's advantage. The unit's own advantage gets the rest."""
    max_advantage: Annotated[float, between(0.1, 1000)] = 5.0
    """Normalised advantages are clipped to this on either side."""
    entropy_weight: Weight = 0.01
    """The weight of the entropy bonus at the start. It falls linearly to 0."""
    barrier_weight: Weight = 0.0
    """The weight of a log barrier that keeps each action's probability off 0 and 1. It is stronger for an
    action that is seldom legal, such as buying a ship, and falls linearly to 0."""
    keep: tuple[str, ...] = ()
    """Keeps these actions' probabilities close to those of the --init network. It suits actions whose
    reward comes too late for the discount, such as building a ship."""
    kl_weight: Weight = 0.0
    """The weight of the policy's KL divergence from that of the --init network. It keeps the skills of a
    clone for which the reward pays too little, such as defending a hill."""
    grow_every: Annotated[int, between(0, 10**12)] = 0
    """The rollout and the batch gain their first size again in this many steps, up to 32 times that size; 0
    keeps them as they are. Small ones learn fastest at first, and large ones end better."""
    jobs: Annotated[int, between(1, 4096)] = 1
    """Processes that share the games, each rollout and each batch. Their number changes the result, so a
    resumed run keeps it. Under torchrun it is the number that torchrun started."""
    overlap: bool = False
    """Play the games in two halves, so that a GPU decides for one while the CPU steps the other."""

    @property
    def processes(self) -> int:
        return self.jobs

    @property
    def matches(self) -> int:
        return 2 if self.overlap else 1


@dataclass(frozen=True)
class ImitateConfig(RolloutConfig):
    """The settings of `train.imitate`."""

    TRAINER = "imitate"

    teacher: str = "rule"
    """The agent to clone. It labels every row, also in the games that the clone plays."""
    teacher_fraction: Fraction = 0.1
    """The clone takes over the teacher's games one by one, during this first share of the run."""
    value_weight: Weight = 0.2
    """The weight of the value's error in the loss. The value is learnt so that --init can use it."""
    replays: Path | None = None
    """A replay of the contest's engine, or a folder of them, to learn from in place of a teacher."""
    player: str | None = None
    """Whom to follow in the replays: a name, with or without its version, or an id; by default winners."""
    hold_out: Annotated[int, between(0, 100_000)] = 5
    """Keep one replay in this many out of training, to measure accuracy; 0 keeps none out."""
    megabytes: Annotated[int, between(1, 2**16)] = 1024
    """If the replays hold more decisions than fit in this much memory, a random sample is kept."""


NETWORK_CONFIGS = {kind.TRAINER: kind for kind in (DQNConfig, PPOConfig, ImitateConfig)}


def with_bonus_weight(env: str, bonuses: float | None) -> str:
    """Add the weight from `--bonuses` to a scenario that names a bonus, since it is not valid without one."""
    settings = parse_spec(env)[1]
    lacks_weight = "bonus" in settings and "bonuses" not in settings
    return f"{env},bonuses={bonuses}" if bonuses and lacks_weight else env


def format_spec(name: str, settings: Mapping[str, Any]) -> str:
    """Return "name:key=value,key=value", as `parse_spec` reads it."""
    text = ",".join(f"{key}={value}" for key, value in settings.items())
    return f"{name}:{text}" if text else name
