"""See a game, and ask its agents why. docs/reference/viewer.md has examples."""

from eval.viewer.playback import Playback, record
from eval.viewer.replay import Replay
from eval.viewer.reruns import play_on, rerun

__all__ = ["Playback", "Replay", "play_on", "record", "rerun"]
