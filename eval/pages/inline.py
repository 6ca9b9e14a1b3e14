"""Shows one of our pages in a notebook."""

import html
import os
from pathlib import Path


class Inline:
    """A report or a game's page, which Jupyter shows when it is the last value of a cell.

    The notebook gets a copy of the page, so links to other files do not work there.

    Args:
        page: An HTML file of `eval.compare`, `eval.arena` or `eval.watch`.
        height: The height of its frame, in pixels.
    """

    def __init__(self, page: str | os.PathLike[str], height: int = 700) -> None:
        self._text, self._height = Path(page).read_text(encoding="utf-8"), int(height)

    def _repr_html_(self) -> str:
        # Without a base of its own, the page's addresses would count from the notebook's.
        source = html.escape(self._text.replace("<head>", '<head><base href="about:srcdoc">', 1))
        style = f"width: 100%; height: {self._height}px; border: 0"
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{source}"></iframe>'
