"""Playing games for an evaluation.

Begin with `play` (in `outcomes.py`), which plays one agent on a list of seeds. `matches.py` plays games that
each have their own agents, and `agent_specs.py` loads the agents that a command names. `runner.py` spreads
either kind of game over worker processes, and skips those that `journal.py` has kept from an earlier process.
"""

from eval.games.outcomes import Outcomes, play
from eval.games.stepping import BATCH_SIZE, distinct_seeds

__all__ = ["BATCH_SIZE", "Outcomes", "distinct_seeds", "play"]
