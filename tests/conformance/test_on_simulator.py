from eval.conformance.test_simulator import *  # noqa: F403
