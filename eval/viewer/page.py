"""A game as one HTML file that needs nothing else."""

import base64
import hashlib
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

import jinja2

from envs.core.batch.episodes import STEER
from envs.core.recording import Recording
from envs.core.scenario import Scenario
from eval import pages
from eval.viewer import details
from eval.viewer.playback import Playback
from eval.viewer.timeline import CONTROL_SCALE, STEPS_PER_BLOCK, DecisionTimeline, PackedScenes, SceneTimeline

MEGABYTES = 14.0
NEAR = 10
"""So many turns before and after the opening turn always keep their observations and explanations."""

Progress: TypeAlias = Callable[[int], None] | None

_ASSETS = Path(__file__).with_name("assets")
_SCRIPTS = (
    "data.js",
    "board.js",
    "graph.js",
    "planes.js",
    "inspector.js",
    "address.js",
    "pointer.js",
    "keys.js",
    "live.js",
    "main.js",
)
_FIXED_BYTES = 150_000  # the page's own code and headings


def of_game(
    playback: Playback, *, turn: int | None = None, megabytes: float = MEGABYTES, progress: Progress = None
) -> str:
    """Play a game to its end, and return its page.

    Args:
        playback: The game at its first step, made with `observe=True`.
        turn: The turn at which the page opens.
        megabytes: Observations and explanations are left out for some turns, to keep the page this small.
        progress: Called with each turn's number.
    """
    game, batch = playback.scenario.game, playback.batch
    budget = (megabytes * 1e6 - _FIXED_BYTES) * 3 / 4  # base64 takes four bytes for three
    scenes, decided, kept = SceneTimeline(playback.scenario), DecisionTimeline(), details.Details(budget)
    while True:
        now, step = playback.turn, playback.steps
        scenes.add(playback.state)
        if playback.is_over:
            break
        units, masks = batch.rows.info.copy(), batch.rows.mask.copy()
        is_near = turn is not None and abs(now - turn) <= NEAR
        is_kept = kept.wants(int(units["player"][0]) if len(units) else -1, is_near)
        decisions = playback.decide(explain=is_kept)
        if is_kept:  # before the step, because an explanation may share memory with the sight
            kept.add(step, decisions, playback.moves(decisions))
        moves = playback.play(decisions)
        decided.add(units, masks, moves, batch.closed)
        if progress:
            progress(now)

    replay, (board, series, scene_blocks), decision_blocks = (
        playback.replay(),
        scenes.packed(),
        decided.blocks(),
    )
    spare = budget - len(series) - sum(map(len, [*scene_blocks, *decision_blocks]))
    kept.fit(spare * 0.98)  # the rest is for the list of blocks
    sampled = {"details": kept.decisions.blocks, "overlays": kept.overlays.blocks}
    content = {
        "board": board,
        "names": replay.names,
        "reasoners": [player.reasoner for player in playback.players],
        "overlays": [kept.overlay_names[seat] for seat in range(len(playback.players))],
        "ranks": replay.ranks,
        "turn": turn,
        "actions": game.actions,
        "controls": {"names": game.controls, "steer": STEER, "scale": CONTROL_SCALE},
        "views": [details.describe_layout(each.batch.scenario.layout) for each in playback.controllers],
        "kept": {name: list(blocks) for name, blocks in sampled.items()},
        "strides": {"details": kept.decisions.stride, "overlays": kept.overlays.stride},
    }
    blocks = {"scenes": scene_blocks, "series": [series], "decisions": decision_blocks}
    blocks |= {name: list(by_step.values()) for name, by_step in sampled.items()}
    subtitle = f"{playback.scenario.spec.replace(':', ',', 1).replace(',', ', ')}, seed {replay.seed}"
    return _html(playback.scenario, subtitle, content, blocks)


def of_recording(scenario: Scenario, recording: Recording, *, turn: int | None = None) -> str:
    """Return the page of a game that a contest's own engine recorded. It shows the board and scores."""
    scenario = scenario.with_config(recording.config)
    scenes = SceneTimeline(scenario)
    for state in recording.states():
        scenes.add(state)
    subtitle = f"{scenario.name}, {recording.path.name}"
    return of_scenes(
        scenario, subtitle, scenes.packed(), names=recording.names, ranks=recording.ranks, turn=turn
    )


def of_scenes(scenario: Scenario, subtitle: str, scenes: PackedScenes, **content: Any) -> str:
    """Return a page that shows only the board and scores. Its script reads `content`."""
    kept: dict[str, list[bytes]] = {"details": [], "overlays": []}
    blocks = {"scenes": scenes.blocks, "series": [scenes.series], "decisions": [], **kept}
    return _html(scenario, subtitle, {"board": scenes.board, "kept": kept} | content, blocks)


def _html(scenario: Scenario, subtitle: str, content: dict[str, Any], blocks: dict[str, list[bytes]]) -> str:
    template, script = _assets()
    return template.render(
        title=_title(content["names"]),
        subtitle=subtitle,
        content=content | {"stepsPerBlock": STEPS_PER_BLOCK, "speed": scenario.game.pace},
        blocks={name: " ".join(map(_base64, listed)) for name, listed in blocks.items()},
        script=script,
        script_hash=_base64(hashlib.sha256(script.encode()).digest()),
    )


@cache
def _assets() -> tuple[jinja2.Template, str]:
    """Return the page's template and its script."""
    template = pages.templates().overlay(loader=jinja2.FileSystemLoader(_ASSETS)).get_template("page.html")
    return template, "\n".join((_ASSETS / name).read_text("utf-8") for name in _SCRIPTS)


def _title(names: Sequence[str]) -> str:
    shown = names if len(names) == 2 else list(dict.fromkeys(names))
    return " vs ".join(shown) if len(shown) <= 4 else f"{len(names)} players"


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
