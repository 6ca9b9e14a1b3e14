"""What the pages of the manual hold: blocks of code, commands, headings and links."""

import re
import shlex
from functools import cache
from typing import NamedTuple

from markdown_it import MarkdownIt

from tests import ROOT

PAGES = ["README.md", "CHANGELOG.md", "runs/README.md"]
PAGES += sorted(path.relative_to(ROOT).as_posix() for path in ROOT.glob("docs/**/*.md"))
LIBRARIES_PAGE = "docs/reference/libraries.md"
"""Its Python needs more than the extra `dev`, so tests/libraries runs it."""


class Block(NamedTuple):
    language: str
    text: str
    line: int


class Command(NamedTuple):
    words: list[str]
    output: list[str]
    """The lines that the page shows under it."""


@cache
def _tokens(page):
    return MarkdownIt().enable("table").parse((ROOT / page).read_text(encoding="utf-8"))


def _inline(page, *kinds):
    return [child for token in _tokens(page) for child in token.children or () if child.type in kinds]


def blocks(page, *languages):
    found = [
        Block(token.info, token.content, token.map[0] + 1)
        for token in _tokens(page)
        if token.type in ("fence", "code_block")
    ]
    return [block for block in found if not languages or block.language in languages]


def code_spans(page):
    return [span.content for span in _inline(page, "code_inline")]


def links(page):
    return [link.attrs.get("href") or link.attrs["src"] for link in _inline(page, "link_open", "image")]


def anchors(page):
    """As GitHub makes them of headings."""
    tokens = _tokens(page)
    titles = [tokens[at + 1].content for at, token in enumerate(tokens) if token.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def commands(text, prompt=""):
    """Split as a shell does. With a `prompt`, the other lines are the output of the command above them."""
    found = []
    for line in filter(str.strip, text.replace("\\\n", "").splitlines()):
        if not line.startswith(prompt):
            found[-1].output.append(line)
            continue
        for part in line.removeprefix(prompt).split(" && "):
            if words := [each for word in shlex.split(part, comments=True) for each in _expanded(word)]:
                found.append(Command(words, []))
    return found


def commands_in_blocks(page):
    return [
        command
        for block in blocks(page, "sh", "console")
        for command in commands(block.text, "$ " if block.language == "console" else "")
    ]


def _expanded(word):
    braces = re.fullmatch(r"(.*)\{(.*,.*)\}(.*)", word)
    return [braces[1] + choice + braces[3] for choice in braces[2].split(",")] if braces else [word]
