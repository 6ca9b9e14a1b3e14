"""Fills the cache of compiled code before that code is needed.

`tasks` does so for `eval.compile`, and `alongside` on a second core while a command starts.
"""
