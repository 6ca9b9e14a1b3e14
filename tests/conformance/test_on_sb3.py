from eval.conformance.test_sb3 import *  # noqa: F403
