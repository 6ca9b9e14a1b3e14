from eval.conformance.play import *  # noqa: F403
