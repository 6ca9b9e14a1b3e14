"""Every reason that a built-in agent gives must fit the action that it takes."""

import math
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pytest
import torch

import agents
import envs
from envs.agario.orders import DIRECTIONS
from envs.vindinium.boards import AIR, MINE, TAVERN
from envs.vindinium.state import tiles_of
from eval.viewer import Playback, record

STEPS = {"north": (0, -1), "south": (0, 1), "east": (1, 0), "west": (-1, 0)}


@dataclass
class Choice:
    """One unit's decision, and what the board shows around it."""

    state: Any
    scene: Any
    marks: np.ndarray
    row: Any
    mask: np.ndarray
    action: int
    name: str
    why: Any

    @property
    def moves(self):
        return self.name in STEPS

    @property
    def stays(self):
        return self.name == "stay"

    @property
    def here(self):
        return self.marks[:2, (self.marks[2] == self.row.player) & (self.marks[3] == self.row.slot)][:, -1]

    @property
    def size(self):
        return np.array([self.scene.width, self.scene.height])

    @property
    def there(self):
        return (self.here + STEPS.get(self.name, 0)) % self.size

    def distance(self, one, other):
        way = abs(one - other)
        return np.minimum(way, self.size - way).sum(axis=-1)

    @property
    def nears_its_goal(self):
        goal = self.why.paths[0][-1]
        return self.distance(self.there, goal) < self.distance(self.here, goal)

    def nearest(self, is_own):
        """The distance to the nearest other unit of its own player, or of another."""
        _, _, owner, slot = self.marks[:4]
        chosen = (owner == self.row.player) & (slot != self.row.slot) if is_own else owner != self.row.player
        return self.distance(self.marks[:2, chosen & (slot >= 0)].T, self.here).min(initial=999)

    @property
    def is_beside_a_structure(self):
        structures = np.argwhere(self.row.player == self.state.cells["owner"][0].T)
        return self.distance(structures, self.here).min() == 1

    def at(self, cells, place):
        return cells[int(place[1]), int(place[0])]

    def descends(self, field):
        return self.at(self.why.fields[field], self.there) < self.at(self.why.fields[field], self.here)

    @property
    def is_threatened(self):
        return self.at(self.why.fields["threat"], self.there) > 0

    @property
    def tile(self):
        return self.at(tiles_of(self.state, 0), self.there)

    @property
    def is_straight(self):
        """Whether the direction is the one of the sixteen that is nearest to the path's."""
        dx, dy = np.diff(self.why.paths[0], axis=0)[0]
        error = math.atan2(dy, dx) - math.tau * self.action / DIRECTIONS
        return math.cos(error) > math.cos(math.pi / DIRECTIONS)


# By game: a pattern for each thing that a reason can claim, and what must then be true.
HALITE = {
    "^(Mine|Stay|Wait)": lambda c: c.stays,
    "cannot pay for a move\\.": lambda c: not c.mask[0],
    "^(Seek|Bring|Go home|Head for)": lambda c: c.nears_its_goal,
    "^(Move|Wander)": lambda c: c.moves,
    "^Detour": lambda c: c.moves and not c.nears_its_goal,
    "^Give way": lambda c: c.moves and c.nearest(is_own=True) <= 1,
    "^Flee": lambda c: c.moves and c.nearest(is_own=False) <= 1,
    "kept free for other": lambda c: c.nearest(is_own=True) <= 2 or c.is_beside_a_structure,
    "in a rival's reach": lambda c: c.nearest(is_own=False) <= 2,
    "^Build": lambda c: c.name == "construct",
    "^Spawn": lambda c: c.name == "spawn",
    "^The classifier": lambda c: True,
}
ANTS = {
    "^Stay": lambda c: c.stays,
    "^Move to": lambda c: c.moves,
    "^Move to raid": lambda c: c.descends("steps to an enemy hill"),
    "^Move to stand sentry": lambda c: c.descends("steps home"),
    "^Stay here to fetch": lambda c: c.distance(c.here, c.why.paths[0][-1]) == 1,
    "^Risk a battle": lambda c: c.is_threatened,
    "^Keep out of battle": lambda c: not c.is_threatened,
    "^Give way": lambda c: c.nearest(is_own=True) <= 2,
    "^Keep its distance": lambda c: c.nearest(is_own=True) <= 3,
    "^Keep off the hill": lambda c: c.at(c.why.fields["steps home"], c.here) <= 1,
    "^Idle": lambda c: c.why.values[c.action] < 0.1,
}
VINDINIUM = {
    "^Stay|it waits|it stands|^no move": lambda c: c.stays,
    "hits the enemy": lambda c: c.nearest(is_own=False) == 1,
    "it walks|it steps aside": lambda c: c.moves and c.tile == AIR,
    "it drinks": lambda c: c.tile == TAVERN,
    "it takes the mine|it dies on the mine": lambda c: c.tile >= MINE,
    "^(take mines|drink|keep clear of danger)$": lambda c: c.moves and c.why.values[c.action] > 0,
}
SNAKE = {
    "^(split|wait)": lambda c: c.name == "split",
    "trapped": lambda c: np.isnan(c.why.values).all(),
    "^(feed|roam|a random move)": lambda c: c.name != "split",
    "worth the most|^the highest output": lambda c: c.why.values[c.action] == np.nanmax(c.why.values),
}
AGARIO = {
    "^(flee|keep fleeing|chase|head for the nearest food|wander)": lambda c: (
        c.is_straight != ("aiming off" in c.why.text) and ("split" in c.name) == ("split" in c.why.text)
    ),
}
ANY_GAME = {
    "^A legal action": lambda c: c.mask[c.action],
    "^The only legal action": lambda c: c.mask.sum() == 1,
    "^The only action": lambda c: np.isfinite(c.why.values).sum() == 1,
    "^The highest": lambda c: c.action == np.nanargmax(c.why.values),
    "^Drawn by": lambda c: np.isfinite(c.why.values[c.action]),
    "advice leaves": lambda c: np.isnan(c.why.values[c.mask]).any(),
    "among the legal": lambda c: np.isfinite(c.why.values[c.mask]).all(),
}

CROWDED_AGARIO = "agario:turns=300,food_mass=4,width=500,height=500"
# The scenario, the agents, their claims, and words that some of their reasons must have.
GAMES = [
    ("halite:players=4,turns=200", "ga rule ppo idle", HALITE, ["Give way", "Flee", "Detour", "advice"]),
    ("halite-solo", "rule:mine_at=300", HALITE, ["cannot pay"]),
    ("halite-solo", "genetic:scarce_map=2", HALITE, ["cannot pay"]),
    *(("halite-solo:turns=60", name, HALITE, []) for name in ("svm", "planner:width=20", "dqn", "random")),
    ("ants:players=4,turns=80", "rule field greedy ppo", ANTS, ["Give way", "Risk", "distance", "advice"]),
    ("vindinium:turns=400", "rule ga field ppo", VINDINIUM, ["it drinks", "it takes"]),
    ("snake:players=4,turns=40", "rule online random dqn", SNAKE, ["feed", "split", "advice"]),
    (CROWDED_AGARIO, "rule ga rule:split_above=120 ppo", AGARIO, ["aiming off", "split", "advice"]),
]


def choices(spec, names):
    playback = Playback.start(envs.scenario(spec), names.split(), seed=500_007)
    game = playback.scenario.game
    while not playback.is_over:
        decisions, scene = playback.decide(explain=True), game.scene(playback.state, 0)
        marks = np.hstack([marks.table() for marks in scene.marks])
        for _, rows, chosen, whys in (decision for decision in decisions if len(decision.rows)):
            for row, mask, action, why in zip(rows.info, rows.mask, chosen.numbers, whys, strict=True):
                yield Choice(playback.state, scene, marks, row, mask, action, game.actions[action], why)
        playback.play(decisions)
    assert playback.replay() == record(playback.scenario, names.split(), playback.seed), (
        "explaining changed it"
    )


@pytest.mark.parametrize(("spec", "names", "claims", "expected"), GAMES, ids=[" ".join(g[:2]) for g in GAMES])
def test_a_reason_fits_the_action_and_every_legal_action_has_a_value_or_a_note(spec, names, claims, expected):
    claims, seen = claims | ANY_GAME, set()
    for choice in choices(spec, names):
        why = choice.why
        made = [pattern for pattern in claims if re.search(pattern, why.text)]
        assert made and all(claims[pattern](choice) for pattern in made), (why.text, choice.name)
        seen.add(why.text)
        if why.values is not None:
            assert set(np.flatnonzero(choice.mask & np.isnan(why.values))) <= why.notes.keys(), why.text
            better = set(np.flatnonzero(why.values > why.values[choice.action] + 1e-5))
            assert better <= why.notes.keys() or re.search("minimax|^Drawn", why.text), why.text
    assert seen and all(any(words in text for text in seen) for words in expected)


def test_a_network_that_goes_against_the_advice_or_samples_shows_what_it_chose_by():
    batch = envs.batch("halite", 1, seed=500_000)
    agent, actions = agents.load("ppo", batch.scenario), batch.scenario.game.actions
    agent.start(1)
    for _ in range(60):
        batch.step(agent.act(batch.sight, batch.rows))
    agent.network.head.weight.zero_()
    agent.network.head.bias.copy_(100 * torch.eye(len(actions) + 1)[actions.index("north")])
    explained = agent.explain(batch.sight, batch.rows, chosen := agent.act(batch.sight, batch.rows))
    assert [np.nanargmax(why.values) for why in explained] == chosen.tolist()

    agent.temperature = 1e6
    explained = agent.explain(batch.sight, batch.rows, agent.act(batch.sight, batch.rows))
    for why, mask in zip(explained, batch.rows.mask, strict=True):
        assert np.nanmax(why.values) == pytest.approx(1 / mask.sum(), rel=1e-3)
