from eval.conformance.test_boards import *  # noqa: F403
