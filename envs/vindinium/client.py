"""The bot's end of the HTTP protocol, which lets an agent play on a Vindinium server."""

from collections.abc import AsyncIterator
from urllib.parse import quote

from envs.core.errors import InputError
from envs.core.hosting import ClientContext
from envs.core.ranks import rank_among
from envs.vindinium import boards, protocol
from envs.vindinium.boards import HEROES
from envs.vindinium.referee import Referee


async def play_games(context: ClientContext) -> AsyncIterator[str]:
    """Play game after game, as an `envs.core.hosting.Client`, and yield a line about each.

    A training game has the scenario's `turns` and `map`.
    """

    async def post(path: str, **form: str) -> protocol.Answer:
        return protocol.decode(await context.ask("POST", path, form), protocol.Answer)

    scenario = context.scenario.replace(rounds=False)
    config, request = scenario.config, {"key": context.key, "name": context.name}
    if not context.arena:
        request["turns"] = str(-(-config.turns // HEROES))
        if config.board:
            request["map"] = boards.to_text(config.board)
    warm_up = Referee.from_seed(config, 0).state  # the agent compiles before the clock runs
    context.agent.runner(scenario, 0).decide(warm_up)

    while True:
        answer = await post("/api/arena" if context.arena else "/api/training", **request)
        game_config, hero = protocol.config_of(answer.game), answer.hero.id - 1
        runner = context.agent.runner(scenario.with_config(game_config), hero)
        # The answer's `playUrl` could name any host, so moves go to the server that was given.
        path = f"/api/{quote(answer.game.id, safe='')}/{quote(answer.token, safe='')}/play"
        while not answer.game.finished:
            if protocol.config_of(answer.game) != game_config or answer.game.turn % HEROES != hero:
                raise InputError("the server asks for a move in another game or out of turn")
            actions = runner.decide(protocol.to_state(answer.game))[1]
            answer = await post(path, dir=protocol.DIRECTIONS[actions[0]])
        gold, rank = answer.hero.gold, rank_among([other.gold for other in answer.game.heroes], hero)
        yield f"{context.name}: rank {rank} with {gold:,} gold in game {quote(answer.game.id, safe='')}"
