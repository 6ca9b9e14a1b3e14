"""The tests that every game must pass. They come with the package, so that users can check their own games.

`runner` runs them for `eval.conform`. There is a test file for each interface, and `random_play` has the
helpers that they share. Begin with `test_batch`.
"""
