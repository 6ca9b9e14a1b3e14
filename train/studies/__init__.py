"""Experiments of many runs: the paper's (`train.paper`) and the benchmark of all scenarios (`train.suite`).

Begin with `paper` or `suite`. Both lay out a `plan` of runs and games, and then write a report of their own.
`trainers` starts or resumes any one run, also for sweeps and races.
"""
