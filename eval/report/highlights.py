"""Each agent's best, median and worst game of a comparison, as pages that its report links."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from eval.comparison import Comparison, Entry
from eval.games.agent_specs import Entrant
from eval.viewer import outputs
from eval.viewer.games import OwnGame
from eval.viewer.playback import Playback
from eval.viewer.players import Occupant, PlayerSpec, load_player
from eval.viewer.replay import SUFFIX

FOLDER = "games"
KINDS = ("best", "median", "worst")
MEGABYTES = 3.0


@dataclass(frozen=True)
class Highlight:
    """One game that has a page of its own."""

    page: str
    """Its path from the report's folder."""
    seed: int
    seat: int
    score: int
    repeats: bool
    """Whether it scored the same as in the comparison. An agent that reads the clock may not."""


def write(result: Comparison, folder: Path, loaded: Sequence[Entrant] = ()) -> dict[str, list[Highlight]]:
    """Play those games again, and return for each entry's name a highlight for each of `KINDS`.

    Agents that are not among `loaded` are loaded by their names.
    """
    players = {
        origin.agent: Occupant(origin.agent, agent, origin.agent)
        for entrant in loaded
        for origin, agent in zip(entrant.origins, entrant.agents, strict=False)
    }
    highlights = {}
    for number, entry in enumerate(result.entries, 1):
        order = np.argsort(entry.scores, axis=None, kind="stable")
        games = [int(order[index]) for index in (-1, (len(order) - 1) // 2, 0)]
        pages: dict[int, Highlight] = {}
        for kind, game in zip(KINDS, games, strict=True):
            if game not in pages:
                pages[game] = _highlight(result, players, entry, game, folder, f"{FOLDER}/{number}-{kind}")
        highlights[entry.name] = [pages[game] for game in games]
    return highlights


def _highlight(
    result: Comparison, players: Mapping[str, Occupant], entry: Entry, game: int, folder: Path, stem: str
) -> Highlight:
    run, index, seat = map(int, np.unravel_index(game, entry.scores.shape))
    scenario, seed = result.scenario, int(result.seeds[index])
    own, *others = (
        replace(load_player(scenario, players.get(origin.agent, origin.agent)), name=name)
        for name, origin in ((entry.name, entry.origins[run]), *result.named_opponents)
    )
    seated: list[PlayerSpec] = [own, *others * ((scenario.seats - 1) // max(len(others), 1))]
    again = OwnGame(Playback.start(scenario, seated[-seat:] + seated[:-seat], seed, observe=True))
    files = [folder / f"{stem}{suffix}" for suffix in (outputs.PAGE, SUFFIX)]
    outputs.write(again, files, outputs.OutputOptions(megabytes=MEGABYTES, overwrite=True))
    score = again.replay.scores[seat]
    return Highlight(f"{stem}{outputs.PAGE}", seed, seat, score, bool(score == entry.scores.flat[game]))
