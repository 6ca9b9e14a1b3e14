"""The tests that every game must pass. They come with the package, and `eval.conform` runs them."""
