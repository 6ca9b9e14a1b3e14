"""`planner`: the method of the contest's winner, which tries plans on the engine's own rules."""
