"""Explanations of the ants' orders, for the viewer."""

import numpy as np

from agents.ants.expert.memory import NEVER
from agents.ants.expert.plan import ANT_AT, ENEMY, HOME, IDLE, NONE, TARGET, TASKS, Plan
from envs.ants.state import STAY
from envs.core.agent import Explanation
from envs.core.grid.paths import UNSEEN
from envs.core.kernel import Array, Record

_STANCES = {1: "Close in", 0: "Hold the line", -1: "Fall back"}
_DISTANCES = {"steps home": HOME, "steps to an enemy hill": TARGET, "steps to an enemy": ENEMY}


def of_ants(plan: Plan, seen: Array, ants: Array) -> list[Explanation]:
    """Explain the orders of a plan that has just been made.

    Args:
        plan: One player's plan.
        seen: By cell, the turn in which that player last saw it.
        ants: The sight's records of the ants to explain.
    """
    totals, planes = plan.totals[0], plan.planes
    overlays = {name: np.where(planes[at] < UNSEEN, planes[at], np.nan) for name, at in _DISTANCES.items()}
    overlays["turns unseen"] = np.where(seen != NEVER, totals.turn - seen, np.nan)
    fields = {name: overlay.reshape(totals.rows, totals.cols) for name, overlay in overlays.items()}
    explanations = []
    for ant in plan.ants[planes[ANT_AT, ants["y"] * totals.cols + ants["x"]]]:
        values = np.where(np.isfinite(ant.values), ant.values, np.nan)
        better = np.flatnonzero(values > values[ant.order]).tolist()
        notes = dict.fromkeys(better, "the search rejects it" if ant.is_searched else "an own ant takes it")
        line = np.column_stack(np.divmod([ant.cell, ant.goal], totals.cols)[::-1])
        paths = [line] if ant.goal != NONE else []
        explanations.append(
            Explanation(_text(ant, bool(better)), values, "worth to its task", fields, paths, notes)
        )
    return explanations


def _text(ant: Record, is_denied: bool) -> str:
    task = TASKS[ant.task]
    if ant.is_searched:
        return f"{_STANCES[ant.stance]}, as the search of its battle chose. Its task is to {task}."
    if is_denied:
        return f"Give way, since an own ant takes a better cell. Its task is to {task}."
    if ant.task == IDLE:
        return "Wander, since no place within its reach needs an ant."
    return f"{'Stay here' if ant.order == STAY else 'Move'} to {task}."
