"""The agent that plays a file of `eval.export` in ONNX Runtime."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from agents.store import ONNX_FORMAT
from envs.api.observations import Observations, view_of
from envs.core.errors import InputError
from envs.core.game import Sight
from envs.core.kernel import Array
from envs.core.kernel.lazy import lazy_attribute
from envs.core.rows import Rows
from envs.core.scenario import Scenario

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # it would report to its maker, from the import on

import onnxruntime

from agents.networks import memory
from agents.networks.sampling import draws_from

MAX_BYTES = 2**30


class OnnxAgent:
    """Plays an exported network, given as the bytes of its file."""

    memory: Array
    """Only with a recurrent network: each unit's memory, by game, player and slot."""

    def __init__(self, model: bytes, scenario: Scenario) -> None:
        self._model, self._seats = model, scenario.seats
        described = self._session.get_modelmeta().custom_metadata_map
        if (
            described.get("contestgym") != ONNX_FORMAT
            or not {"scenario", "view", "frames"} <= described.keys()
        ):
            raise InputError("it was not written by this version of eval.export")
        if described["scenario"] != scenario.name:
            raise InputError(f"it was made for the scenario {described['scenario']!r}, not {scenario.name!r}")
        scenario = scenario.replace(view=described["view"], frames=described["frames"], dtype="auto")
        self.options = view_of(scenario)
        self._observations = Observations(scenario)
        self._inputs = {each.name: each.shape for each in self._session.get_inputs()}
        if (shape := tuple(self._inputs["observation"][1:])) != scenario.layout.shape:
            raise InputError(f"it reads a view of shape {shape}, not {scenario.layout.shape}")

    @classmethod
    def from_file(cls, path: Path, scenario: Scenario) -> "OnnxAgent":
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"it is too large: the limit is {MAX_BYTES >> 30} GiB")
        return cls(path.read_bytes(), scenario)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_session"}

    @lazy_attribute
    def _session(self) -> Any:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4  # its errors are raised anyway
        try:
            return onnxruntime.InferenceSession(self._model, options, providers=["CPUExecutionProvider"])
        except Exception as error:  # its errors have no common base
            raise InputError(f"ONNX Runtime cannot run it: {str(error).splitlines()[0]}") from None

    def start(self, games: int) -> None:
        if "memory" in self._inputs:
            self.memory = memory.new_memories(games, self._seats, np.float64)

    def act(self, sight: Sight, rows: Rows) -> Array:
        inputs = {"observation": self._observations.export(rows.observation), "action_mask": rows.mask}
        if "draw" in self._inputs:
            inputs["draw"] = draws_from(rows.dice)
        if "memory" not in self._inputs:
            return self._session.run(["action"], inputs)[0]
        inputs["memory"] = memory.recalled(self.memory, rows)
        actions, memories = self._session.run(["action", "next_memory"], inputs)
        self.memory = memory.remembered(self.memory, rows, memories)
        return actions
