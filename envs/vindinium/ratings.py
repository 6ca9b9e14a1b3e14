"""The original server's Elo ratings. They are kept in memory while the server runs."""

import hashlib
import itertools
import secrets
from collections import Counter
from collections.abc import Sequence

from envs.vindinium.protocol import Player

FIRST_RATING, MAX_USERS = 1200, 10_000

_K_FACTOR = 16


class Ratings:
    """Every key is a user. Above `MAX_USERS`, the one that has not played for longest is forgotten."""

    def __init__(self) -> None:
        self._salt = secrets.token_bytes(16)
        self._ratings: dict[str, int] = {}

    def player(self, key: str, name: str | None) -> Player:
        """Return the player for a key. Its id is public, and does not give the key away."""
        user = hashlib.blake2s(key.encode(errors="replace"), digest_size=4, key=self._salt).hexdigest()
        return Player(name or f"player-{user[:4]}", user, self._ratings.get(user, FIRST_RATING))

    def rate(self, players: Sequence[Player], golds: Sequence[int]) -> None:
        """Update the ratings after a game, from each pair of different users in it."""
        heroes = [(each.user_id, gold) for each, gold in zip(players, golds, strict=True) if each.user_id]
        ratings = {user: self._ratings.get(user, FIRST_RATING) for user, _ in heroes}
        changes: Counter[str] = Counter()
        for (user, gold), (other, theirs) in itertools.permutations(heroes, 2):
            if user != other:
                expected = 1 / (1 + 10 ** ((ratings[other] - ratings[user]) / 400))
                changes[user] += int(_K_FACTOR * ((gold > theirs) + (gold == theirs) / 2 - expected))
        for user, change in changes.items():
            self._ratings.pop(user, None)
            self._ratings[user] = ratings[user] + change
        while len(self._ratings) > MAX_USERS:
            del self._ratings[next(iter(self._ratings))]
