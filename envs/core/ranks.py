"""Ranks by score, in kernels and in Python."""

from collections.abc import Sequence

from envs.core.kernel import Array, kernel


@kernel
def rank_among(scores: Array | Sequence[int], player: int) -> int:
    """1 is first. Tied players share the better rank."""
    place = 1
    for other in range(len(scores)):
        place += scores[other] > scores[player]
    return place


def ranks_of(scores: Sequence[int]) -> list[int]:
    return [rank_among(scores, player) for player in range(len(scores))]
