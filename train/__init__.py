"""Train agents. Each run writes a directory that `agents.load` takes as an agent.

The commands are at the top, such as `python -m train.ppo`, and the folders hold what they share. Begin
with `ppo.py` or `dqn.py`.
"""

from pathlib import Path
from runpy import run_path

# A user's own envs.py would be imported in place of our package, so the check for that is run by its path.
run_path(str(Path(__file__).parents[1] / "envs/core/process/packages.py"))["check_dependencies"](__name__)
