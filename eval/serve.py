"""Host a game for contest bots, by the contest's own protocol. Built-in bots take the empty seats.

Vindinium and Snake Master are served over HTTP. The others speak their stdin protocol on a TCP socket.
Every server has pages that show its games in the viewer.

Examples:
    python -m eval.serve --env vindinium --port 9000
    python -m eval.serve --env snake:players=4 --bots online
    python -m eval.serve --env ants:players=4 --wait 30
"""

import asyncio
import signal
from dataclasses import dataclass
from functools import partial
from typing import Annotated

from envs.core.settings import between
from envs.core.terms import Terms
from eval.cli import command


@dataclass(frozen=True, kw_only=True)
class ServeConfig(Terms):
    env: str
    """The scenario, with any settings: snake:width=80,height=60."""
    bots: str = "rule"
    """The agent that takes the empty seats."""
    host: str = "127.0.0.1"
    """The address to listen on. Any but loopback lets other machines in, without encryption."""
    port: Annotated[int, between(0, 65535)] = 8080
    """The port to listen on. 0 takes any free one."""


def main(config: ServeConfig) -> None:
    import envs
    from eval import server

    scenario, say = envs.scenario(config.env), partial(print, flush=True)

    async def serve() -> None:
        stop, loop = asyncio.Event(), asyncio.get_running_loop()
        async with server.serving(
            scenario, config, bots=config.bots, host=config.host, port=config.port, say=say
        ) as url:
            signal.signal(signal.SIGTERM, lambda *_: loop.call_soon_threadsafe(stop.set))
            say(f"Serving {scenario.spec} at {url}")
            say(f"Watch its games at {url.pages}")
            await stop.wait()

    asyncio.run(serve())


if __name__ == "__main__":
    command.run(ServeConfig, "eval.serve", __doc__, main)
