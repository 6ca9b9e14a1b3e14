from eval.conformance.test_gymnasium import *  # noqa: F403
