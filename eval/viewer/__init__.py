"""Watch a game as a web page or a video, store it as a replay, and ask its agents why they acted.

Begin with `playback`, which steps one game by its agents, and `replay`, which records it. `reruns` goes
back to a turn. `outputs` writes a game's files: a `page`, whose data `timeline` and `details` collect and
whose script is in `assets`, or a `video`.
"""

from eval.viewer.playback import Playback, record
from eval.viewer.replay import Replay
from eval.viewer.reruns import play_on, rerun

__all__ = ["Playback", "Replay", "play_on", "record", "rerun"]
