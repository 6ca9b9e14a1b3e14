"""Names in figures: the installed fonts that have their letters, and how wide they are in those fonts."""

import os
import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.ft2font import FaceFlags, FT2Font
from matplotlib.text import Text
from matplotlib.textpath import text_to_path

_USUAL = "sans-serif"
_NO_LETTER = 0xFFFF  # only a font that draws a box for everything has it
_LONGEST_LINE = 200  # letters
_POINTS = 72  # in an inch


class Fonts(NamedTuple):
    """The fonts for one text."""

    families: list[str]
    """Each draws the letters that those before it lack."""
    missing: set[str]
    """The letters that none of them has."""


@lru_cache(maxsize=1024)
def fonts_for(text: str) -> Fonts:
    """Find installed fonts for the letters of a text that the usual font lacks."""
    usual = font_manager.get_font(font_manager.findfont(font_manager.FontProperties(family=[_USUAL])))
    families, missing, others = [_USUAL], _lacked(usual, set(text) - {"\n"}), _installed_fonts()
    while missing and (font := next(others, None)):
        if (rest := _lacked(font, missing)) != missing:
            families, missing = [*families, font.family_name], rest
            if font.family_name not in font_manager.get_font_names():  # its list dates from its first use
                font_manager.fontManager.addfont(os.fsdecode(font.fname))
    return Fonts(families, missing)


def width(text: str) -> float:
    """Return the width in inches of a text's widest line. A letter that no font has counts as a wide one."""
    return max(_widths(text.split("\n"), fonts_for(text), None))


def wrapped(text: str, inches: float, size: float | str | None = None) -> str:
    """Break a text into lines that are at most this wide."""
    fonts, letters = fonts_for(text), min(len(text), _LONGEST_LINE)
    while (
        letters > 1
        and (widest := max(_widths(textwrap.wrap(text, letters), fonts, size), default=0)) > inches
    ):
        letters = max(1, int(letters * max(inches / widest, 0.8)))
    return textwrap.fill(text, max(1, letters))


def choose_fonts(figure: Figure) -> None:
    """Let each text of a figure fall back on installed fonts for the letters that its own lacks."""
    for text in figure.findobj(Text):
        text.set_fontfamily([*dict.fromkeys(text.get_fontfamily() + fonts_for(text.get_text()).families[1:])])


def footnote_missing(figure: Figure) -> list[str]:
    """Put a number in place of the letters that no font has, and return a line for each that spells them."""
    numbers: dict[str, int] = {}

    def numbered(found: re.Match[str]) -> str:
        number = numbers.setdefault(found[0].replace("\n", ""), len(numbers) + 1)
        return f"[{number}]" + "\n" * ("\n" in found[0] and found.end() < len(found.string))

    for text in figure.findobj(Text):
        if missing := fonts_for(text.get_text()).missing:
            letter = f"[{re.escape(''.join(missing))}]"
            text.set_text(re.sub(f"{letter}(.*{letter})?", numbered, text.get_text(), flags=re.DOTALL))
    return [f"[{number}] {' '.join(f'U+{ord(one):04X}' for one in run)}" for run, number in numbers.items()]


def _widths(lines: list[str], fonts: Fonts, size: float | str | None) -> list[float]:
    font = font_manager.FontProperties(family=fonts.families, size=size)
    return [text_to_path.get_text_width_height_descent(line, font, False)[0] / _POINTS for line in lines]


def _lacked(font: FT2Font, letters: set[str]) -> set[str]:
    return {letter for letter in letters if not font.get_char_index(ord(letter))}


def _installed_fonts() -> Iterator[FT2Font]:
    """Yield the fonts that matplotlib can draw with. Those with pictures in colour are not among them."""
    for file in _font_files():
        with suppress(OSError, RuntimeError):
            font = FT2Font(file)
            is_outline = FaceFlags.SCALABLE in font.face_flags and FaceFlags.COLOR not in font.face_flags
            if is_outline and not font.get_char_index(_NO_LETTER):
                yield font


@cache
def _font_files() -> list[str]:
    """List the system's font files, with those first whose names promise a plain sans-serif."""

    def order(file: str) -> tuple[bool, bool, str]:
        name = Path(file).name.lower()
        return "sans" not in name, "regular" not in name, file

    return sorted(font_manager.findSystemFonts(), key=order)
