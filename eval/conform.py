"""Run the conformance tests on a scenario, such as a game or a view of your own.

They play it through the packed batch, Gymnasium, PettingZoo, Stable-Baselines3 and the viewer's files.
Exit status: 0 all pass; 1 some fail; 2 bad input.

Examples:
    python -m eval.conform --env snake
    python -m eval.conform --env halite:players=4 --only 'gymnasium and checker'
"""

import sys
from dataclasses import dataclass

from eval.cli import command, extras


@dataclass(frozen=True)
class ConformConfig:
    env: str = "halite-solo"
    """The scenario, with settings that end its games within 30 steps. A setting `turns` is by default 24."""
    only: str = ""
    """Run the tests whose names match this expression, as pytest's -k takes it."""


def main(config: ConformConfig) -> None:
    for module in "pytest", "sb3_contrib":
        extras.require(module, "conform", "eval.conform")
    from eval.conformance.runner import conforms

    if not conforms(config.env, config.only):
        sys.exit(1)


if __name__ == "__main__":
    command.run(ConformConfig, "eval.conform", __doc__, main)
