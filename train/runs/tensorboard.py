"""A run's TensorBoard log.

Each event is on the disk when its call returns. The usual writers leave that to a thread, so they lose events
when the process is killed, and print a traceback when the disk is full.
"""

import io
import socket
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.plugins.hparams import summary_v2 as hparams
from tensorboard.summary.writer import event_file_writer
from tensorboard.summary.writer.record_writer import RecordWriter

from agents.store.atomic import append

_IGNORED = ".profile-empty"
"""TensorBoard and W&B pass over an event file with this suffix."""


class EventFile:
    def __init__(self, folder: Path, settings: Mapping[str, Any], first_step: int | None) -> None:
        """TensorBoard drops what earlier files hold from `first_step` on. It reads them in order of name."""
        seconds, microseconds = divmod(time.time_ns() // 1000, 10**6)
        # W&B reads only files that are named after the time and the host.
        self._path = folder / f"events.out.tfevents.{seconds}.{socket.gethostname()}.{microseconds:06}"
        self._write(file_version="brain.Event:2")
        if first_step is not None:
            self._write(step=first_step, session_log=SessionLog(status=SessionLog.START))
        # If any run declared the columns, TensorBoard would show only those. An empty id is the run's name.
        self.add(0, hparams.hparams_pb({name: _cell(value) for name, value in settings.items()}, trial_id=""))
        _announce(folder)

    def add(self, step: int, summary: Summary) -> None:
        self._write(step=step, summary=summary)

    def add_metrics(self, step: int, metrics: Mapping[str, float]) -> None:
        values = [Summary.Value(tag=tag, simple_value=float(value)) for tag, value in metrics.items()]
        self.add(step, Summary(value=values))

    def _write(self, **fields: Any) -> None:
        record = io.BytesIO()
        RecordWriter(record).write(Event(wall_time=time.time(), **fields).SerializeToString())
        append(self._path, record.getvalue())


def _cell(value: object) -> float | str:
    """Numbers and flags keep their type, and all else is written as on the command line."""
    if isinstance(value, int | float):
        return value
    return "" if value is None else " ".join(map(str, value if isinstance(value, tuple) else [value]))


def _announce(folder: Path) -> None:
    """W&B finds a log by replacing TensorBoard's writer with its own, so open one in the folder."""
    event_file_writer.EventFileWriter(str(folder), filename_suffix=_IGNORED).close()
    for path in folder.glob(f"*{_IGNORED}"):
        path.unlink()
