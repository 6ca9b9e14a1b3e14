"""Positions drawn as text, and games of fleets to look at."""

import re

import numpy as np

import agents
import envs
from envs.halite.config import Config
from envs.halite.referee import Referee
from envs.halite.state import AFLOAT
from eval.conformance.random_play import legal


def staged(picture, banks=None, **settings):
    """A game from a picture whose cells are `.` or any of these joined by `+`.

    `120` is halite, `A` player 0's shipyard, `B!` a dropoff of player 1, `a` or `a300` a ship and its cargo.
    Ships are numbered in reading order.
    """
    rows = [line.split() for line in picture.strip().splitlines()]
    halite, yards, ships, dropoffs = np.zeros((len(rows), len(rows[0])), int), {}, [], []
    for y, x in np.ndindex(halite.shape):
        for letter, rest in re.findall(r"([A-Da-d]?)([\d!]*)", rows[y][x]):
            if letter.islower():
                ships.append((ord(letter) - ord("a"), x, y, int(rest or 0)))
            elif rest == "!":
                dropoffs.append((ord(letter) - ord("A"), x, y))
            elif letter:
                yards[letter] = x, y
            elif rest:
                halite[y, x] = int(rest)
    game = Referee(Config(width=halite.shape[1], height=len(rows), players=len(yards), **settings), 0)
    game.stage(halite, [yards[key] for key in sorted(yards)], banks or [5000] * len(yards), ships, dropoffs)
    return game


def ships(game):
    """By id: each ship's x, y and cargo."""
    afloat = game.state.ships[game.state.ships["status"] == AFLOAT]
    return {int(ship.id): (int(ship.x), int(ship.y), int(ship.cargo)) for ship in afloat}


def banks(game):
    return game.state.players["bank"][0].tolist()


def scuffle(spec, games=2, seed=0, recklessness=12):
    """Yield a batch and its next actions: `rule`'s, with one in `recklessness` drawn at random."""
    batch = envs.batch(spec, games, 1_000_000 + seed, threads=1, autoreset=False)
    rule = agents.load("rule", batch.scenario)
    rule.start(games)
    while len(batch.rows):
        strays = batch.rows.dice % np.uint64(recklessness) == 0
        actions = np.where(strays, legal(batch.rows), rule.act(batch.sight, batch.rows))
        yield batch, actions
        batch.step(actions)
