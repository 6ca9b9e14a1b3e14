"""A loopback server in a thread, and plain clients for it."""

import asyncio
import http.client
import socket
import threading
from concurrent.futures import Future
from contextlib import closing, contextmanager
from urllib.parse import urlencode, urlsplit

import agents
import envs
from envs.core.rows import Rows
from envs.core.terms import Terms
from eval import server


class Steady:
    """`rule` with fixed dice, since a client is not told the seed that they come from."""

    def __init__(self, scenario):
        self._rule = agents.load("rule", scenario)
        self.options, self.start = self._rule.options, self._rule.start

    def act(self, sight, rows):
        info = rows.info.copy()
        info["dice"], info.flags.writeable = 0, False
        return self._rule.act(sight, Rows(info, rows.observation, rows.mask))


class Site:
    def __init__(self, url, said):
        self.url, self.said = url, said
        self.address = urlsplit(url).hostname, urlsplit(url).port

    def ask(self, method, path, body=None, headers=None):
        with closing(http.client.HTTPConnection(*self.address, timeout=60)) as connection:
            connection.request(method, path.removeprefix(self.url), body, headers or {})
            answer = connection.getresponse()
            return answer.status, answer.read().decode()

    def get(self, path, **query):
        return self.ask("GET", f"{path}?{urlencode(query)}")

    def post(self, path, **form):
        return self.ask("POST", path, urlencode(form), {"Content-Type": "application/x-www-form-urlencoded"})

    def connect(self):
        return socket.create_connection(self.address, timeout=60)


@contextmanager
def hosted(spec, bots="rule", **terms):
    """Clients have all the time they need, unless `patience` says otherwise."""
    ready, said = Future(), []

    async def serve():
        chosen, stop = Terms(**{"patience": 1000, "seed": 1} | terms), asyncio.Event()
        try:
            async with server.serving(envs.scenario(spec), chosen, bots=bots, say=said.append) as url:
                ready.set_result((url, asyncio.get_running_loop(), stop))
                await stop.wait()
        except Exception as error:
            ready.set_exception(error)

    thread = threading.Thread(target=asyncio.run, args=[serve()])
    thread.start()
    url, loop, stop = ready.result()
    try:
        yield Site(url, said)
    finally:
        loop.call_soon_threadsafe(stop.set)
        thread.join()
