"""The search for a trainer's best settings, behind `train.sweep`.

Begin with `run`. `space` parses what is searched, and `trials` draws, trains, scores and prunes the trials.
"""
