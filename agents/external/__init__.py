"""Run contest bots, written in any language, as agents.

Begin with `agent`, whose `ContestBot` translates between a batch and the contest's protocol. `links`
carries the lines to and from a bot's process or socket, and `descriptors` says how many bots fit.
"""
