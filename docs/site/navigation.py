"""Makes the site's sidebar from the sections of index.md, so that the page needs no Sphinx syntax."""

import re

from sphinx.application import Sphinx


def add_sidebar(app: Sphinx, page: str, source: list[str]) -> None:
    """List each section's links to pages under that section's heading."""
    if page != app.config.root_doc:
        return
    for section in source[0].split("\n## ")[1:]:
        heading = section.partition("\n")[0]
        pages = "\n".join(re.findall(r"\]\(([\w/-]+)\.md\)", section))
        source[0] += f"\n```{{toctree}}\n:hidden:\n:caption: {heading}\n\n{pages}\n```\n"


def setup(app: Sphinx) -> None:
    app.connect("source-read", add_sidebar)
