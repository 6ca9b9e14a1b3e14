"""Ranks by score, in kernels and in Python."""

from collections.abc import Sequence

from envs.core.kernel import Array, kernel


@kernel
def rank_among(scores: Array | Sequence[int], player: int) -> int:
    """Return a player's rank by score. 1 is first, and tied players share the better rank."""
    rank = 1
    for other in range(len(scores)):
        rank += scores[other] > scores[player]
    return rank


def ranks_of(scores: Sequence[int]) -> list[int]:
    """Return every player's rank."""
    return [rank_among(scores, player) for player in range(len(scores))]
