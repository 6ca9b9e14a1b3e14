"""A game as one HTML file that needs nothing else."""

import base64
import hashlib
from collections.abc import Callable, Sequence
from importlib import resources
from typing import Any

import jinja2

from envs.core.batch.episodes import STEER
from envs.core.recording import Recording
from envs.core.scenario import Scenario
from eval.viewer import details
from eval.viewer.playback import Playback
from eval.viewer.replay import scores_of
from eval.viewer.timeline import CONTROL_STEPS, STEPS_A_BLOCK, Decisions, Reel

MEGABYTES = 14.0
NEAR = 10
"""The turns before and after the opening one that always have their details."""

_SCRIPTS = ("data.js", "board.js", "graph.js", "inspector.js", "main.js")
_FIXED_BYTES = 150_000  # the page's own code and headings


def of_game(
    playback: Playback,
    *,
    turn: int | None = None,
    megabytes: float = MEGABYTES,
    progress: Callable[[int], None] | None = None,
) -> str:
    """Play a game that was made with `observe` to its end, and return its page, which opens at `turn`.

    Observations and explanations are thinned out to keep the page within `megabytes`.
    """
    game, batch = playback.scenario.game, playback.batch
    room = (megabytes * 1e6 - _FIXED_BYTES) * 3 / 4  # base64
    reel, decided, kept = Reel(game.scene(playback.state, 0)), Decisions(), details.Details(room)
    while True:
        now, step = playback.turn, playback.steps
        reel.add(game.scene(playback.state, 0), now, playback.scores)
        if playback.is_over:
            break
        units, masks = batch.rows.info.copy(), batch.rows.mask.copy()
        is_near = turn is not None and abs(now - turn) <= NEAR
        is_kept = kept.wants(int(units["player"][0]) if len(units) else -1, is_near)
        decisions = playback.decide(explain=is_kept)
        if is_kept:  # now, as an explanation may be a view of the sight
            kept.add(step, decisions, playback.moves(decisions))
        moves = playback.play(decisions)
        decided.add(units, masks, moves, batch.closed)
        if progress:
            progress(now)

    replay, (board, series), decision_blocks = playback.replay(), reel.close(), decided.blocks()
    spare = room - len(series) - sum(map(len, [*reel.blocks, *decision_blocks]))
    kept.fit(spare * 0.98)  # the rest is for the list of blocks
    sampled = {"details": kept.decisions.blocks, "overlays": kept.overlays.blocks}
    content = {
        "board": board,
        "names": replay.names,
        "ranks": replay.ranks,
        "turn": turn,
        "actions": game.actions,
        "controls": {"names": game.controls, "steer": STEER, "steps": CONTROL_STEPS},
        "views": [details.described(desk.batch.scenario.layout) for desk in playback.desks],
        "kept": {name: list(blocks) for name, blocks in sampled.items()},
        "strides": {"details": kept.decisions.stride, "overlays": kept.overlays.stride},
    }
    blocks = {"scenes": reel.blocks, "series": [series], "decisions": decision_blocks}
    blocks |= {name: list(by_step.values()) for name, by_step in sampled.items()}
    subtitle = f"{playback.scenario.spec.replace(':', ',', 1).replace(',', ', ')}, seed {replay.seed}"
    return _html(playback.scenario, subtitle, content, blocks)


def of_recording(scenario: Scenario, recording: Recording, *, turn: int | None = None) -> str:
    """The page of a game that a contest's own engine recorded. It has no agents to ask."""
    scenario, reel = scenario.with_config(recording.config), None
    for state in recording.states():
        scene = scenario.game.scene(state, 0)
        reel = reel or Reel(scene)
        reel.add(scene, int(scenario.engine.turns(state, 0)), scores_of(scenario, state))
    assert reel is not None
    board, series = reel.close()
    content: dict[str, Any] = {
        "board": board,
        "names": recording.names,
        "ranks": recording.ranks,
        "turn": turn,
        "kept": {"details": [], "overlays": []},
    }
    blocks = {"scenes": reel.blocks, "series": [series], "decisions": [], "details": [], "overlays": []}
    return _html(scenario, f"{scenario.name}, {recording.path.name}", content, blocks)


def _html(scenario: Scenario, subtitle: str, content: dict[str, Any], blocks: dict[str, list[bytes]]) -> str:
    assets = resources.files("eval.viewer") / "assets"
    script = "\n".join((assets / name).read_text("utf-8") for name in _SCRIPTS)
    loader = jinja2.PackageLoader("eval.viewer", "assets")
    return (
        jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
        .get_template("page.html")
        .render(
            title=_title(content["names"]),
            subtitle=subtitle,
            content=content | {"stepsABlock": STEPS_A_BLOCK, "speed": scenario.game.pace},
            blocks={name: " ".join(_base64(block) for block in listed) for name, listed in blocks.items()},
            script=script,
            script_hash=_base64(hashlib.sha256(script.encode()).digest()),
        )
    )


def _title(names: Sequence[str]) -> str:
    distinct = list(dict.fromkeys(names))
    return (
        " vs ".join(names if len(names) == 2 else distinct) if len(distinct) <= 4 else f"{len(names)} players"
    )


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
