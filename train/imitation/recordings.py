"""Choosing the official replays to learn from, and the player to follow in each."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from envs.core.errors import InputError
from envs.core.recording import Recording

_NAMES_SHOWN = 12


def followed_players(
    read: Callable[[Path], Recording], files: Iterable[Path], player: str | None
) -> Iterator[tuple[Recording, int]]:
    """Yield each distinct replay that has `player`, with that player's seat. `None` means the winner."""
    names: set[str] = set()
    seen: set[bytes] = set()
    for file in files:
        recording = read(file)
        names.update(recording.names)
        seat = find_player(recording, player)
        if seat is not None and recording.digest not in seen:
            seen.add(recording.digest)
            yield recording, seat
    if not seen:
        listed = ", ".join(map(repr, sorted(names)[:_NAMES_SHOWN]))
        more = f" and {len(names) - _NAMES_SHOWN} more" if len(names) > _NAMES_SHOWN else ""
        raise InputError(f"no replay has the player {player!r}; there are {listed}{more}")


def is_held_out(game: int, one_in: int) -> bool:
    """One game in `one_in` is held out, beginning with the second. If `one_in` is 0, none is."""
    return one_in > 0 and game % one_in == 1


def find_player(recording: Recording, wanted: str | None) -> int | None:
    """Return the seat of the best-ranked player with this id or name, or with `None` that of the winner.

    A name may leave out its last word, which on a ladder is the bot's version. Case does not matter.
    """
    wanted = wanted and wanted.strip().casefold()
    players = sorted(range(len(recording.names)), key=recording.ranks.__getitem__)
    names = {player: recording.names[player].strip().casefold() for player in players}
    by_id = [player for player in players if wanted in (None, str(player))]
    by_name = [player for player, name in names.items() if wanted in (name, name.rsplit(" ", 1)[0])]
    return next(iter(by_id + by_name), None)
