from eval.conformance.test_pettingzoo import *  # noqa: F403
