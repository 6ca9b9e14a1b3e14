"""Agents whose actions come from a support vector classifier.

Begin with `SvmAgent`, which a game subclasses to supply its features and any fixed rules. `classifier` holds
the fitted arrays and predicts from them.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any, ClassVar

from agents import loading
from agents.store import Stored
from agents.svm.classifier import Classifier
from envs.core.errors import InputError
from envs.core.game import Sight
from envs.core.kernel import Array
from envs.core.rows import Rows
from envs.core.scenario import Scenario
from envs.core.settings import build

KIND = "svm"


class SvmAgent(ABC):
    """The base class of a game's SVM agent, which `train.svm` fits.

    Args:
        scenario: The scenario to play.
        arrays: The classifier's arrays, as `Classifier.from_sklearn` makes them.
        **settings: Values for the fields of `Settings`.
    """

    Settings: ClassVar[type]
    """A frozen dataclass with the settings of the fixed rules."""
    IS_FLAG: ClassVar[Array]
    """A bool for each feature, which says whether it is always 0 or 1."""

    def __init__(self, scenario: Scenario, arrays: Mapping[str, Array], /, **settings: Any) -> None:
        self.scenario = scenario
        self.settings: Any = build(self.Settings, settings)
        self.classifier = Classifier(arrays, self.IS_FLAG, len(scenario.game.actions))

    @staticmethod
    def from_stored(scenario: Scenario, stored: Stored, /, **settings: Any) -> "SvmAgent":
        return class_for(scenario)(scenario, stored.arrays, **stored.settings | settings)

    @property
    def options(self) -> Mapping[str, Any]:
        return {}

    @abstractmethod
    def start(self, games: int) -> None: ...

    @abstractmethod
    def act(self, sight: Sight, rows: Rows) -> Array: ...

    @staticmethod
    @abstractmethod
    def examples(sight: Sight, units: Array, actions: Array) -> tuple[Array, Array]:
        """Pick the decisions of one turn that the classifier should learn.

        Args:
            sight: The games before the decisions.
            units: Records with the fields `game`, `player` and `slot`, such as `Rows.info`.
            actions: The action of each unit, of shape `(units,)`.

        Returns:
            The float32 features, of shape `(examples, features)`, and the actions, of shape `(examples,)`.
        """

    @staticmethod
    @abstractmethod
    def rotated(features: Array, actions: Array) -> tuple[Array, Array]:
        """Return what `examples` returned, with each example in every rotation of the board."""


def class_for(scenario: Scenario) -> type[SvmAgent]:
    """Look a scenario up in the table `SVM`, which stands beside its built-in agents."""
    if (source := loading.scenario_entry("SVM", scenario)) is None:
        raise InputError(f"the scenario {scenario.name!r} has no features for an SVM")
    return resolve_name(source)
