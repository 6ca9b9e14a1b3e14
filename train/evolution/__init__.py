"""The genetic algorithm of `train.ga`, which tunes a scripted bot's parameters.

Begin with `tuning`, which runs the generations. `genes` breeds individuals, and `fitness` plays them.
"""
