"""The measurements of `eval.bench`."""
