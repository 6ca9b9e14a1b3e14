"""The setting `size` of the games whose maps have a `width` and a `height`."""

from typing import Any

from envs.core.errors import InputError


def apply_size(config: Any) -> None:
    """Give both sides of a frozen config its `size`, if it has one."""
    for name in ("width", "height") if config.size else ():
        if getattr(config, name) not in (config.size, getattr(type(config), name)):
            raise InputError(f"size={config.size} contradicts {name}={getattr(config, name)}")
        object.__setattr__(config, name, config.size)
