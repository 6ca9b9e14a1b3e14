"""A run's TensorBoard log.

Each event is on the disk when its call returns. The usual writers leave that to a thread, so they lose events
when the process is killed, and print a traceback when the disk is full.
"""

import io
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.plugins.hparams import summary_v2 as hparams
from tensorboard.summary.writer.record_writer import RecordWriter

from agents.store.atomic import append

_METRICS = ("score/train", "score/validation")


class EventFile:
    def __init__(self, folder: Path, settings: Mapping[str, Any], first_step: int | None) -> None:
        """TensorBoard drops what earlier files hold from `first_step` on. It reads them in order of name."""
        self._path = folder / f"events.out.tfevents.{time.time():.6f}"
        self._write(file_version="brain.Event:2")
        if first_step is not None:
            self._write(step=first_step, session_log=SessionLog(status=SessionLog.START))
        values = {
            name: value if isinstance(value, int | float) else str(value) for name, value in settings.items()
        }
        names, metrics = map(hparams.HParam, values), map(hparams.Metric, _METRICS)
        self.add(0, hparams.hparams_config_pb(names, metrics))
        self.add(0, hparams.hparams_pb(values))

    def add(self, step: int, summary: Summary) -> None:
        self._write(step=step, summary=summary)

    def add_metrics(self, step: int, metrics: Mapping[str, float]) -> None:
        values = [Summary.Value(tag=tag, simple_value=float(value)) for tag, value in metrics.items()]
        self.add(step, Summary(value=values))

    def _write(self, **fields: Any) -> None:
        record = io.BytesIO()
        RecordWriter(record).write(Event(wall_time=time.time(), **fields).SerializeToString())
        append(self._path, record.getvalue())
