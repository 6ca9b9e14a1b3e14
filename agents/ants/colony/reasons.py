"""Explanations of the ants' orders, for the viewer."""

import numpy as np

from agents.ants.colony.scratch import ADVANCE, CLIMB, EXPLORE, FETCH, GUARD, HUNT, RAID, SENTRY, Scratch
from envs.ants.features.distances import HOME, THREAT, DistanceMaps
from envs.ants.state import STAY
from envs.core.agent import Explanation
from envs.core.kernel import Array, Record

_TASKS = {
    EXPLORE: "explore",
    FETCH: "fetch food",
    RAID: "raid a hill",
    GUARD: "cut off an intruder",
    HUNT: "join a fight",
    ADVANCE: "reach the frontier",
    CLIMB: "climb the field",
    SENTRY: "stand sentry",
}
_SERVES = 0.1  # a move that does nothing for a task has less value than this, with all tie-breaks and noise


def of_ants(
    maps: DistanceMaps,
    scratch: Scratch,
    bot: Record,
    columns: int,
    ants: Array,
    fields: dict[str, Array],
) -> list[Explanation]:
    """Explain one player's orders. The scratch arrays must be as that player's plan left them.

    Args:
        maps: The plan's distance maps.
        scratch: The plan.
        bot: The `TACTICS` record.
        columns: The width of the map.
        ants: The cell of each ant.
        fields: The overlays.
    """
    entries, targets = scratch.cells[ants], np.column_stack([maps.neighbours[ants], ants])
    blocked, each, orders = scratch.cells["blocked"][targets], np.arange(len(ants)), entries["order"]
    values, wishes = (np.where(blocked, np.nan, table[ants]) for table in (scratch.values, scratch.wishes))
    wished, is_outbid = np.nanargmax(wishes, axis=1), values > values[each, orders, None]
    threats, steps_home = maps.planes[0, THREAT][targets], maps.planes[0, HOME][targets]
    causes = {  # the first that holds is given
        "Risk a battle, as the minimax search chose": entries["fought"] & (threats[each, orders] > 0),
        "Keep out of battle, as the minimax search chose": entries["fought"],
        "": wishes[each, orders] > _SERVES,
        "Give way, since an own ant takes a better cell": is_outbid.any(axis=1),
        "Idle, since no move serves its task": wished == orders,
        "Keep off the hill, where ants are born": bot.leave_hill & (steps_home[each, wished] == 0),
        "Keep its distance from other own ants": np.ones(len(ants), np.bool_),
    }
    first = np.array(list(causes))[np.argmax(list(causes.values()), axis=0)].tolist()
    lines = np.stack(np.divmod(np.column_stack([ants, entries["goal"]]), columns)[::-1], axis=2)
    explanations = []
    for at, (task, goal, order, fought) in enumerate(entries[["task", "goal", "order", "fought"]].tolist()):
        text = _text(first[at], _task(task, goal >= 0, bot.follows_fields), order)
        notes = {} if fought else dict.fromkeys(np.flatnonzero(is_outbid[at]).tolist(), "an own ant takes it")
        paths = [lines[at]] if goal >= 0 else []
        explanations.append(Explanation(text, values[at], "worth apart from battles", fields, paths, notes))
    return explanations


def _task(task: int, has_goal: bool, follows_fields: bool) -> str:
    if has_goal and task != GUARD and follows_fields:
        return "climb the field, which a food has raised"
    return "fetch a food beside the hill that it guards" if has_goal and task == SENTRY else _TASKS[task]


def _text(cause: str, task: str, order: int) -> str:
    if cause:
        return f"{cause}. Its task is to {task}."
    return f"{'Stay here' if order == STAY else 'Move'} to {task}."
