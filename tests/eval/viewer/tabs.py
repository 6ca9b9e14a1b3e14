"""A tab of the browser, and the games whose pages it opens."""

import io
from urllib.parse import parse_qsl
from urllib.request import urlopen

import numpy as np
from PIL import Image

from eval.viewer import Playback, page


class Tab:
    def __init__(self, tab, folder):
        self.tab, self.folder, self.problems, self.opened = tab, folder, [], 0
        tab.on("console", lambda message: self.problems.append(message.text))
        tab.on("pageerror", lambda error: self.problems.append(error))
        tab.on("dialog", lambda dialog: (self.problems.append(dialog.message), dialog.dismiss()))
        tab.on(
            "request", lambda request: request.is_navigation_request() or self.problems.append(request.url)
        )

    def open(self, html, link=""):
        self.opened += 1
        (path := self.folder / f"{self.opened}.html").write_text(html, "utf-8")
        self.tab.goto(f"{path.as_uri()}#{link}")
        self.settle()

    def settle(self):
        self.tab.wait_for_selector("body[aria-busy=false]")

    def press(self, *keys):
        for key in keys:
            self.tab.keyboard.press(key)
            self.settle()

    def scrub(self, step):
        self.tab.fill("#scrubber", str(step))
        self.settle()

    def pixel(self, scene, x, y):
        box, middle = self.tab.locator("#board").bounding_box(), 0 if scene.ground is None else 0.5
        scale = min(box["width"] / scene.width, box["height"] / scene.height)
        return (
            box["x"] + box["width"] / 2 + (x + middle - scene.width / 2) * scale,
            box["y"] + box["height"] / 2 + (y + middle - scene.height / 2) * scale,
        )

    def click(self, scene, x, y):
        self.tab.mouse.click(*self.pixel(scene, x, y))
        self.settle()

    def picture(self):
        png = self.tab.evaluate("document.getElementById('board').toDataURL()")
        with urlopen(png) as file:
            return Image.open(io.BytesIO(file.read()))

    def texts(self, selector):
        return self.tab.locator(selector).all_text_contents()

    def numbers(self, selector):
        words = " ".join(self.texts(selector)).replace(",", "").replace("\N{EN DASH}", "nan").split()
        return np.array(words, float)

    @property
    def link(self):
        return self.tab.get_attribute("#link", "href")

    @property
    def address(self):
        return dict(parse_qsl(self.link[1:]))

    @property
    def focus(self):
        return self.tab.evaluate("document.activeElement.id || document.activeElement.textContent")

    def text(self, selector):
        return self.tab.locator(selector).first.text_content()

    def reload(self):
        self.tab.wait_for_function("() => location.href === document.getElementById('link').href")
        self.tab.reload()
        self.settle()

    def wait_for_turn(self, least):
        """Wait until play has brought the address to this turn."""
        turn = "Number(new URLSearchParams(location.hash.slice(1)).get('turn'))"
        self.tab.wait_for_function(f"() => {turn} >= {least}")

    def touch(self, *strokes):
        """Put a finger on the first point of each stroke, move all to the second, and lift them."""
        session = self.tab.context.new_cdp_session(self.tab)
        for number, points in enumerate(np.linspace(*np.swapaxes(strokes, 0, 1), 8).tolist()):
            fingers = [{"x": x, "y": y, "id": finger} for finger, (x, y) in enumerate(points)]
            kind = "touchMove" if number else "touchStart"
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
        session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        self.tab.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        self.settle()


def played(scenario, agents=(), **settings):
    playback = Playback.start(scenario, agents, seed=3, observe=True)
    return page.of_game(playback, **settings), playback.replay()


def at_step(replay, step):
    playback = Playback.of(replay, observe=True)
    while playback.steps < step:
        playback.play([])
    return playback


def scene_at(replay, step):
    return replay.scenario.game.scene(at_step(replay, step).state, 0)


def marks_of(scene, kind):
    """The x, y, owner, slot, size and value of each mark of a kind."""
    return next(marks for marks in scene.marks if marks.kind.name == kind).table()[:6].T
