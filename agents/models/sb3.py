"""The agent `sb3:FILE`, which plays a saved Stable-Baselines3 model. Such a file holds pickles."""

import inspect
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.save_util import load_from_zip_file

from envs.api.observations import Observations, view_of
from envs.core.errors import InputError
from envs.core.game import Sight
from envs.core.kernel import Array
from envs.core.rows import Rows
from envs.core.scenario import Scenario
from envs.core.settings.options import MAX_FRAMES


class SB3Agent:
    """Plays the best action of a model of any algorithm in SB3 or sb3-contrib, on the CPU and in float64.

    A maskable policy gets the masks. A recurrent one has a memory for each player, which passes through that
    player's units in order, as it does in `envs.sb3_vec_env`.
    """

    memory: Array
    """Only with a recurrent policy: the LSTM's two states, by game, player, state and layer."""

    def __init__(self, path: Path, scenario: Scenario) -> None:
        data, self.policy = _load(path)
        self._seats = scenario.seats
        scenario = _with_view(scenario, data["observation_space"])
        self.options, self._observations = view_of(scenario), Observations(scenario)
        game, space = scenario.game, data["action_space"]
        if space not in (spaces.Discrete(len(game.actions)), spaces.Box(-1, 1, (len(game.controls),))):
            raise InputError(f"its actions, {space}, are not those of {scenario.name}")
        if data.get("_last_obs") is not None:  # the file has no other trace of a `VecNormalize`
            self._observations.stored(data["_last_obs"])
        self._takes_masks = "action_masks" in inspect.signature(self.policy.predict).parameters
        self._lstm_shape = getattr(self.policy, "lstm_hidden_state_shape", None)

    def start(self, games: int) -> None:
        if self._lstm_shape:
            layers, _, width = self._lstm_shape
            self.memory = np.zeros((games, self._seats, 2, layers, width), np.float32)

    def act(self, sight: Sight, rows: Rows) -> Array:
        observations = self._observations.export(rows.observation)
        if self._lstm_shape:
            return self._act_in_order(observations, rows)
        masks = {"action_masks": rows.mask} if self._takes_masks else {}
        return self.policy.predict(observations, deterministic=True, **masks)[0]

    def _act_in_order(self, observations: Array, rows: Rows) -> Array:
        """Decide for every player's first unit, then for every second unit, and so on."""
        space = self.policy.action_space
        actions = np.zeros((len(rows), *space.shape), space.dtype)
        owners = rows.game * self._seats + rows.player
        order = owners.argsort(kind="stable")
        ranks = np.arange(len(rows)) - owners[order].searchsorted(owners[order])
        for rank in range(ranks.max(initial=-1) + 1):
            now = order[ranks == rank]
            players, starts = (rows.game[now], rows.player[now]), rows.new_game[now] & (rank == 0)
            state = tuple(self.memory[players].transpose(1, 2, 0, 3))
            actions[now], state = self.policy.predict(observations[now], state, starts, deterministic=True)
            self.memory[players] = np.transpose(state, (2, 0, 1, 3))
        return actions


def _load(path: Path) -> tuple[dict[str, Any], Any]:
    """The file names its policy's class but not its algorithm's, so only the policy is made."""
    data: Any
    try:
        data, weights, _ = load_from_zip_file(path, device="cpu")
        keywords = dict(data["policy_kwargs"])
        for name, value in ("lr_schedule", lambda _: 0.0), ("use_sde", data["use_sde"]):
            if name in inspect.signature(data["policy_class"]).parameters:
                keywords.setdefault(name, value)
        with torch.random.fork_rng(devices=[]):  # loading must not change the caller's random numbers
            policy = data["policy_class"](data["observation_space"], data["action_space"], **keywords)
        policy.load_state_dict(weights["policy"])
    except Exception as error:  # unpickling can raise anything
        raise InputError(f"it is no model that Stable-Baselines3 can load here: {error!r}") from None
    # In float32 the batch size could change a decision. SB3 casts its inputs, so each layer casts them back.
    for layer in policy.double().modules():
        if any(True for _ in layer.parameters(recurse=False)):
            layer.register_forward_pre_hook(_to_float64)
    return data, policy


def _to_float64(layer: torch.nn.Module, inputs: Any) -> Any:
    if isinstance(inputs, tuple):
        return tuple(_to_float64(layer, each) for each in inputs)
    return inputs.double() if torch.is_tensor(inputs) and inputs.is_floating_point() else inputs


def _with_view(scenario: Scenario, space: spaces.Space[Any]) -> Scenario:
    """Return the scenario in the view that has this observation space."""
    own, fitting = view_of(scenario), []
    views = [own["view"]] if "view" in scenario.given else scenario.game.views
    for view, dtype in product(views, ("float32", "native")):
        frames, rest = divmod((space.shape or (0,))[0], scenario.replace(view=view, frames=1).layout.shape[0])
        if not rest and 1 <= frames <= MAX_FRAMES:
            seen = scenario.replace(view=view, frames=frames, dtype=dtype)
            fitting += [seen] * (Observations(seen).space == space)
    fitting = [seen for seen in fitting if view_of(seen) == own] or fitting
    if not fitting:
        raise InputError(
            f"no view of {scenario.spec} gives its observations, {space.dtype} of shape {space.shape}"
        )
    if len({seen.options.view for seen in fitting}) > 1:
        raise InputError(f"several views give its observations: name one, as in {scenario.name}:view=VIEW")
    return fitting[0]
