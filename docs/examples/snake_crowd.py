"""Time a Snake server's ticks under 200 loopback clients: `python docs/examples/snake_crowd.py`.

The clients run in a second process. Like the published client, each sends its moves and then waits 50 ms.
"""

import asyncio
import multiprocessing
import random
import time
from unittest import mock
from urllib.parse import urlsplit

import msgspec
import numpy as np

import envs
from envs.core.terms import Terms
from envs.snake import protocol
from envs.snake.referee import Referee
from eval import server

CLIENTS, SECONDS = 200, 30
BOARD = "snake:width=80,height=60,walls=300,balance=1000"


async def client(url, name, answers):
    reader, writer = await asyncio.open_connection(url.hostname, url.port)

    async def ask(query):
        writer.write(f"GET /game/?user={name}{query} HTTP/1.1\r\nHost: {url.netloc}\r\n\r\n".encode())
        head = await reader.readuntil(b"\r\n\r\n")
        return await reader.readexactly(int(head.partition(b"Content-Length: ")[2].split()[0]))

    session = msgspec.json.decode(await ask(""))["session"]
    while True:
        body = await ask(f"&session={session}&move={random.choice('lrud')}")
        answers.value += protocol.SENT.encode() in body[:40]
        await asyncio.sleep(protocol.PAUSE_SECONDS)


def crowd(url, answers):
    async def play():
        await asyncio.gather(*(client(urlsplit(url), f"bot{number}", answers) for number in range(CLIENTS)))

    asyncio.run(play())


async def main():
    terms, joined, ticks, tick = Terms(max_players=CLIENTS, max_per_address=CLIENTS), [], [], Referee.tick
    context = multiprocessing.get_context("spawn")
    answers = context.RawValue("q")

    def timed(referee):
        ticks.append(time.monotonic())
        tick(referee)

    async with server.serving(envs.scenario(BOARD), terms, say=joined.append) as url:
        (clients := context.Process(target=crowd, args=(url, answers), daemon=True)).start()
        while len(joined) < CLIENTS and clients.is_alive():
            await asyncio.sleep(0.1)
        first, began = answers.value, time.process_time()
        with mock.patch.object(Referee, "tick", timed):
            await asyncio.sleep(SECONDS)
        served, busy = answers.value - first, time.process_time() - began
        clients.kill()
    gaps = 1000 * np.diff(ticks)
    print(f"{len(ticks)} ticks in {SECONDS} s, {gaps.mean():.1f} ms apart, at most {gaps.max():.0f} ms")
    print(f"{served / SECONDS:,.0f} boards served a second, on {busy / SECONDS:.0%} of a core")


if __name__ == "__main__":
    asyncio.run(main())
