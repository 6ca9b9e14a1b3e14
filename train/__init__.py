"""The training commands. Each module here is one, and most write a run folder that loads as an agent.

Begin with `ppo.py` or `dqn.py`, which hold their losses and update loops. They are built from `learners`,
take their settings from `config` and `recipes`, and write their folders through `runs`. The other folders
serve the other commands: `imitation` (imitate and svm), `evolution` (ga), `studies` (paper and suite),
`sweeps` and `racing`.
"""

from pathlib import Path
from runpy import run_path

# A user's own envs.py would be imported in place of our package, so the check for that is run by its path.
run_path(str(Path(__file__).parents[1] / "envs/core/process/packages.py"))["check_dependencies"](__name__)
