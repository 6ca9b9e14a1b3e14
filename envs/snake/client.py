"""The player's end of the protocol, which lets an agent play on a Snake Master server."""

import asyncio
from collections.abc import AsyncIterator

from envs.core.errors import InputError
from envs.core.hosting import ClientContext
from envs.core.scenario import Scenario
from envs.snake import protocol
from envs.snake.protocol import Data, Reply
from envs.snake.referee import Referee
from envs.snake.tracker import Tracker

POLL_SECONDS = 1.1 * protocol.PAUSE_SECONDS
"""The time between two requests, which is a little more than the pause that the server demands."""


async def play_games(context: ClientContext) -> AsyncIterator[str]:
    """Join a server and play. The game has no end, so this yields a report after every `turns` ticks."""

    async def ask(**query: str) -> Reply:
        if not (text := await context.ask("GET", protocol.PATH, {"user": context.name, **query})):
            raise InputError("the server has ended the session")
        reply = protocol.decode(text)
        if not (reply.session or reply.data or reply.answer == protocol.TOO_SOON):
            raise InputError(f"the server says {reply.answer[:200]!r}")
        return reply

    async def look() -> Data:
        while (data := (await ask(session=session)).data) is None:
            await asyncio.sleep(POLL_SECONDS)
        return data

    if context.scenario.config.energy == 1:
        raise InputError("with energy=1 a client cannot tell one tick from the next")
    warm_up = _alone(context.scenario)  # the agent compiles before it joins, because the server does not wait
    referee = Referee(warm_up.config)
    referee.join(0)
    context.agent.runner(warm_up, 0).decide(referee.state)

    session = (await ask()).session
    data = await look()
    height, width = protocol.marks(data).shape
    scenario = _alone(context.scenario, width=width, height=height)
    runner, tracker, ticks = context.agent.runner(scenario, 0), Tracker(scenario.config), 0
    while True:
        state = tracker.show(data)
        if not data.snakes or (ticks and ticks % scenario.config.turns == 0):
            owner = state.players[0, 0]
            yield f"{context.name}: score {owner.score:,}, snakes {owner.alive:,}, after {ticks:,} ticks"
        if not data.snakes:
            return
        rows, actions = runner.decide(state)
        await ask(session=session, move=tracker.commands(rows.slot.tolist(), actions.tolist()))
        # Replies carry no tick number, but every tick changes each snake's energy.
        before, ticks = data.snakes, ticks + 1
        while data.snakes == before:
            await asyncio.sleep(POLL_SECONDS)
            data = await look()


def _alone(scenario: Scenario, **sides: int) -> Scenario:
    """The server shows other players only as marks, and does not tell the settings `walls` and `balance`."""
    return scenario.replace(players=1, snakes=1, walls=0, balance=0, **sides)
