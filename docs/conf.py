"""Builds the manual as a site: sphinx-build -W docs build/site"""

import os
import sys
from pathlib import Path

os.environ["NUMBA_DISABLE_JIT"] = "1"  # the build reads the games, and compiles nothing
sys.path[:0] = [str(Path(__file__).parent / "site"), str(Path(__file__).parents[1])]

project = html_title = "contestgym"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
extensions += ["api_reference", "navigation", "sight_tables"]  # ours, in site/

myst_heading_anchors = 4
smartquotes = False  # they would turn the dashes of a --flag into one
default_role = "literal"
toc_object_entries_show_parents = "hide"
autodoc_member_order = "bysource"
autodoc_preserve_defaults = True
autodoc_inherit_docstrings = False
python_maximum_signature_line_length = 90

html_theme = "furo"
html_show_copyright = html_copy_source = False
html_static_path = ["site/tables.css"]
html_css_files = ["tables.css"]
