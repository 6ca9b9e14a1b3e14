from eval.conformance.test_batch import *  # noqa: F403
